"""The folders include only what docs/architecture.md allows, and name nothing that is a plug-in."""

import re

import pytest

from tests.system.harness import ROOT

# Besides its own folder. The longest prefix of a file's path decides.
MAY_INCLUDE = {
    "common/": [],
    "router/": ["common/"],
    "worker/": ["common/"],
    "datasets/": ["common/"],
    "nn/": ["common/"],
    "tasks/": ["common/", "datasets/", "nn/", "tasks/contract/", "tasks/registry.hpp"],
    "tasks/registry.": ["common/", "nn/", "tasks/"],
    "producer/": ["common/", "tasks/contract/", "nn/"],
    "web/": ["common/http/pages.hpp"],
}
# From the bottom up. A folder includes none that stands later.
PRODUCER = ["store", "tuning", "algorithms", "search", "study", "report", "open", "api", "lab"]
# A producer has models and exports them, but trains none.
MAY_NOT_INCLUDE = {"producer/": ["nn/training/", "nn/runtime/"]}


def is_allowed(file, header):
    if file.startswith("producer/") and header.startswith("producer/"):
        return PRODUCER.index(header.split("/")[1]) <= PRODUCER.index(file.split("/")[1])
    rule = max((prefix for prefix in MAY_INCLUDE if file.startswith(prefix)), key=len)
    # Each folder in tasks/ keeps to itself, with the kin below it.
    own = "/".join(file.split("/")[:2]) + "/" if rule == "tasks/" else rule
    return header.startswith((own, *MAY_INCLUDE[rule])) and not header.startswith(
        tuple(MAY_NOT_INCLUDE.get(rule, []))
    )


def sources_in(folder, suffixes):
    files = [file for file in (ROOT / folder).rglob("*") if file.suffix in suffixes]
    assert files
    return {str(file.relative_to(ROOT)): file.read_text() for file in files}


@pytest.mark.parametrize("folder", [prefix for prefix in MAY_INCLUDE if prefix.endswith("/")])
def test_a_folder_includes_only_those_below_it(folder):
    ours = tuple(f"{path.name}/" for path in ROOT.iterdir() if path.is_dir())
    breaches = [
        f"{file} includes {header}"
        for file, text in sources_in(folder, {".cpp", ".hpp"}).items()
        for mark, header in re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', text, re.MULTILINE)
        if (mark == '"' or header.startswith(ours))
        and (".." in header or not is_allowed(file, header))
    ]
    assert not breaches, "\n".join(breaches)


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("common/log.cpp", "router/task.hpp"),
        ("datasets/splits.cpp", "nn/model.hpp"),
        ("tasks/contract/problem.hpp", "tasks/bitvector/bitvector.hpp"),
        ("tasks/string/genome.cpp", "tasks/bitvector/bitvector.hpp"),
        ("producer/api/api.cpp", "datasets/splits.hpp"),
        ("producer/api/api.cpp", "nn/training/engine.hpp"),
        ("producer/study/study.cpp", "producer/report/results.hpp"),
        ("producer/store/reader.cpp", "producer/algorithms/algorithm.hpp"),
    ],
)
def test_an_include_against_the_layers_is_a_breach(file, header):
    assert not is_allowed(file, header)


def test_only_the_store_of_a_producer_speaks_sql():
    sources = sources_in("producer", {".cpp", ".hpp"})
    speakers = {file.split("/")[1] for file, text in sources.items() if "SELECT " in text}
    assert speakers == {"store"}


def test_the_dashboard_and_its_api_name_no_problem_or_algorithm(lab):
    names = set()
    for study in ({"problem": "?"}, {"problem": "bitvector", "algorithm": "?"}):
        refusal = lab.run("search", lab.study_file(**study), status=2).log
        names |= set(re.findall(r"(\w+)(?:,|$)", refusal.strip()))
    assert {"time_series", "examm"} <= names
    # These also name a type of TypeScript and a class of CSS.
    names -= {"string", "command"}
    sources = sources_in("web/src", {".ts", ".tsx"}) | sources_in("producer/api", {".cpp", ".hpp"})
    assert not [(file, name) for file in sources for name in names if f'"{name}"' in sources[file]]
