"""What the Dockerfile builds, from which files, and when it builds again."""

import re

import pytest

from tests.system.compose import read_services
from tests.system.harness import ROOT
from tests.system.image import is_in_context, read_stages


def test_no_stage_with_cuda_comes_before_those_of_the_default_services(tmp_path):
    stages = read_stages()
    targets = [service["build"]["target"] for service in read_services(tmp_path).values()]
    built = list(stages.values())[: max(map(list(stages).index, targets)) + 1]
    assert "cuda" not in str(built).lower()


def test_the_context_has_all_that_is_built_and_no_data_or_study():
    outside_tests = (ROOT / "CMakeLists.txt").read_text().partition("if(BROOD_TESTS)")[0]
    folders = re.findall(r"add_subdirectory\((\w+)\)", outside_tests)
    sources = [file.relative_to(ROOT) for name in folders for file in (ROOT / name).rglob("*")]
    copied = [
        name
        for stage in read_stages().values()
        for instruction, rest in stage
        if instruction == "COPY" and not rest.startswith("--from")
        for name in rest.split()[:-1]
    ]
    assert [file for file in [*sources, *copied] if not is_in_context(file)] == []
    users = [".env", "frames/1.jpg", "studies/a/study.db", "examples/brood-study-1/study.db"]
    assert list(filter(is_in_context, users)) == []


@pytest.mark.parametrize("name", ["build", "build-cuda"])
def test_the_environment_is_made_before_any_source_is_copied(name):
    stages = read_stages()
    steps = "\n".join(map(" ".join, stages["system"] + stages[name]))
    before, making, _ = steps.partition("use_environment")
    assert making
    copied = [file for line in re.findall(r"COPY (.*) \S+", before) for file in line.split()]
    assert [file for file in copied if not re.search("environment|package|npm", file)] == []
