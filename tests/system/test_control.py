"""Poles and predators, from the examples to an exported controller."""

import json

import pytest

from tests.system.harness import ROOT
from tests.system.test_openapi import Described


def example(name):
    return ROOT / f"examples/{name}.json"


@pytest.mark.parametrize("name", ["double-pole-esp", "double-pole-sane", "double-pole-hidden-esp"])
def test_an_example_stops_on_success_and_exports_its_controller(lab, name):
    result = lab.start("search", example(name), "--seed=1", "--out=s", "--json").result()
    assert result["reached_target"]
    assert result["best"]["metrics"]["steps"] == 100_000
    report = lab.run("export", "s", "pole.onnx").out
    is_recurrent = "hidden" in name
    assert ("next_state" in report) == is_recurrent
    assert (b"next_state" in (lab.folder / "pole.onnx").read_bytes()) == is_recurrent
    assert ".onnx" in lab.run("export", "s", "pole.h5", status=2).log


@pytest.mark.parametrize("name", ["double-pole-esp", "prey-capture"])
def test_a_replay_shows_what_was_scored(lab, name):
    lab.run("search", example(name), "--seed=1", "--out=s", "--evaluations=1200")
    api = Described(lab.start("show", "s").dashboard(), "producer.yaml")
    for id in (1, api.call("GET", "/v1/study")["best"]["id"]):
        metrics = api.call("GET", f"/v1/individuals/{id}")["metrics"]
        replay = api.call("GET", f"/v1/individuals/{id}/replay")
        if replay["kind"] == "poles":
            assert len(replay["frames"]) == min(metrics["steps"] + 2, 3001)
        else:
            assert sum(trial["caught"] for trial in replay["trials"]) == metrics["catches"]


@pytest.mark.parametrize("algorithm", ["cma_es", "vopaes", "sliding"])
@pytest.mark.parametrize("problem", ["double_pole", "prey_capture"])
def test_other_algorithms_run_on_the_same_problems(lab, problem, algorithm):
    study = lab.study_file(problem, algorithm=algorithm, stop={"evaluations": 100})
    result = json.loads(lab.run("search", study, "--json").out)
    assert (result["evaluations"], result["failed"]) == (100, 0)
    assert result["test"]["starts"] == {"double_pole": 625, "prey_capture": 1000}[problem]
