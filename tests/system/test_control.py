"""Poles and predators, from the examples to an exported controller."""

import json
import shutil
import sqlite3

import pytest

from tests.system.harness import BROOD, ROOT, until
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
        replay = api.call("GET", f"/v1/individuals/{id}/view?name=replay")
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


def test_training_on_varied_starts_gives_a_controller_that_holds_on_others(lab):
    study = json.loads(example("double-pole-varied").read_text())
    varied = lab.study_file(study["problem"], stop={"fitness": 950, "evaluations": 10_000}, seed=1)
    result = lab.start("search", varied, "--json").result()
    assert result["best"]["metrics"]["starts"] == 40
    assert result["test"]["balanced_starts"] > 0.6 * 625
    damped = lab.study_file(study["problem"] | {"fitness": "damping"})
    assert "trials must be 1" in lab.run("search", damped, status=2).log


def rows_in(study, table):
    with sqlite3.connect(study / "study.db") as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_only_champions_are_stored_and_any_other_team_is_rebuilt(lab):
    study = lab.study_file({"name": "prey_capture", "predators": 2}, seed=1)
    search = ["search", study, "--out=s"]
    program = lab.start(*search)
    client = program.dashboard()
    until(lambda: client.get("/v1/study")["evaluations"] > 4000)
    done = client.ok("PATCH", "/v1/study", {"paused": True})["evaluations"]
    program.kill()
    lab.run(*search, "--evaluations", done + 8000)
    assert rows_in(lab.folder / "s", "individuals") == done + 8000
    assert rows_in(lab.folder / "s", "details") < (done + 8000) / 2

    shutil.move(lab.folder / "s", lab.folder / "moved")
    client = lab.start("show", "moved").dashboard()
    for id in range(done + 8000, 0, -1501):
        metrics = client.get(f"/v1/individuals/{id}")["metrics"]
        replay = client.get(f"/v1/individuals/{id}/view?name=replay")
        assert sum(trial["caught"] for trial in replay["trials"]) == metrics["catches"]
    export = ["export", "moved", "team.onnx", "--individual", done + 7777]
    lab.run(*export)
    shutil.rmtree(lab.folder / "moved/neuron-pools")
    lab.run("export", "moved", "best.onnx")


# It notes each request, and leaves the work to brood's own evaluator.
SPY = f"tee -a requests | {BROOD} evaluate"


def test_a_program_of_the_users_gets_genomes_even_when_it_joins_later(lab, router):
    (lab.folder / "spy.sh").write_text(SPY)
    study = lab.study_file({"name": "double_pole", "short_pole": 0.85})
    worker = lab.worker(router, "double_pole")
    client = lab.start("producer", router.url, study, "--port=0", "--out=s").dashboard()
    until(lambda: rows_in(lab.folder / "s", "outcome_columns") > 0)
    worker.stop()
    lab.worker(router, "--run=double_pole=sh spy.sh")
    done = client.get("/v1/study")["evaluations"]
    until(lambda: client.get("/v1/study")["evaluations"] > done + 500)
    assert client.get("/v1/study")["failed"] == 0
    request = json.loads((lab.folder / "requests").read_text().splitlines()[0])
    assert "weights" in request["payload"]["candidates"][0]["genome"]
