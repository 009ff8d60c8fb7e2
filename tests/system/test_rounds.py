"""Trainings in rounds: in a search, whatever happens to its parts, and in `brood train`."""

import contextlib
import json
import random
import shlex
import signal
import sqlite3
import sys
import time

import pytest

from tests.system.harness import ROOT, Lab, free_port, until

SLEEPER = [sys.executable, str(ROOT / "tests/system/sleeping_trainer.py")]
SLEEPING = f"--run=frame_detector={shlex.join([*SLEEPER, '8000'])}"
OWN_WIDTHS = "--max-widening=1"


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("rounds")) as lab:
        lab.run("render", "frames", "--problem=frame_detector", "--frames=60")
        return lab.folder / "frames"


def leader_of(producer):
    """Empty until a network trains in rounds."""
    return next(iter(producer.dashboard().get("/v1/study")["leaders"]), {})


def merged_samples(producer):
    return sum(leader_of(producer).get("samples_by_worker", {}).values())


def test_kills_of_every_part_cost_a_frame_search_only_the_rounds_in_flight(lab, frames):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    # No lease ends within the test, so nothing can wait for a heartbeat timeout.
    start = {
        "router": lambda: lab.router("--heartbeat-timeout=3600", port=port).program,
        "producer": lambda *flags: lab.start(
            "producer", url, frames, OWN_WIDTHS, "--out=study", "--port=0", "--json", *flags
        ),
        "worker": lambda: lab.start("worker", url, "frame_detector", "--slots=2"),
    }
    parts = {name: starter() for name, starter in start.items()}
    until(lambda: merged_samples(parts["producer"]), 180)
    dice = random.Random(1)
    for victim in dice.sample([*start], 3):
        time.sleep(dice.uniform(0, 1))
        before = leader_of(parts["producer"])
        parts[victim].kill()
        parts[victim] = start[victim]()
        after = leader_of(parts["producer"])
        if after["points"][0] == before["points"][0]:
            assert after["samples"] >= before["samples"]
        until(lambda after=after: leader_of(parts["producer"])["samples"] != after["samples"], 180)

    study = parts["producer"].dashboard().get("/v1/study")
    parts["producer"].kill()
    result = start["producer"]("--minutes", (study["seconds"] + 2) / 60).result()
    (leader,) = result["leaders"]
    assert result["failed"] == 0
    assert leader["points"][-1]["samples"] == leader["samples"] >= study["leaders"][0]["samples"]
    assert result["best"]["metrics"]["samples"] > leader["points"][0]["samples"] / 2


def test_one_slot_without_a_deadline_repeats_exactly_through_a_stop(lab, patches):
    search = ["search", patches, "--max-macs=5000", "--workers=1", "--seed=1", "--json"]
    search.append("--evaluations=11")
    whole = lab.start(*search, "--out=whole").result()
    stopped = lab.start(*search, "--out=stopped")
    until(lambda: stopped.process.poll() is not None or merged_samples(stopped), 180)
    stopped.stop(signal.SIGINT)
    resumed = lab.start(*search, "--out=stopped").result()
    assert len(whole["leaders"][0]["points"]) > 1
    assert resumed["leaders"] == whole["leaders"]


def test_a_larger_budget_trains_the_same_network_on_and_the_report_names_the_workers(lab, frames):
    search = ["search", frames, SLEEPING, OWN_WIDTHS, "--workers=2", "--out=study"]
    (first,) = lab.start(*search, "--minutes=0.04", "--json").result()["leaders"]
    report = lab.run(*search, "--minutes=0.08").out
    result = lab.start(*search, "--minutes=0.08", "--json").result()
    (leader,) = result["leaders"]
    assert leader["points"][: len(first["points"])] == first["points"]
    assert result["best"]["metrics"]["samples"] == leader["samples"] > first["samples"]
    assert "still rising" in report
    assert all(name in report for name in leader["samples_by_worker"])


def test_a_leader_narrows_to_the_limit_through_a_stop_and_no_wider_network_wins(lab, frames):
    search = ["search", frames, SLEEPING, "--workers=2", "--minutes=0.2", "--out=study", "--json"]
    stopped = lab.start(*search)
    until(lambda: leader_of(stopped).get("widening", 1) > 1)
    stopped.stop(signal.SIGINT)
    result = lab.start(*search).result()
    (leader,) = result["leaders"]
    assert (result["failed"], leader["widening"]) == (0, 1)
    assert result["best"]["id"] == leader["points"][-1]["id"]
    assert min(point["fitness"] for point in leader["points"]) == 0
    with contextlib.closing(sqlite3.connect(lab.folder / "study/study.db")) as study:
        origins = {origin for (origin,) in study.execute("SELECT origin FROM individuals")}
    assert {"confirming", "longer", "narrowed"} <= origins


def test_checkpoints_do_not_pile_up(each_store, lab, frames):
    router = lab.router()
    lab.start("worker", router.url, "frame_detector", SLEEPING, "--slots=2")
    words = ["--minutes=0.1", "--out=study", "--port=0", "--json"]
    result = lab.start("producer", router.url, frames, *words).result()
    assert result["leaders"][0]["samples_by_worker"]

    def checkpoints_in(folder):
        files = [file for file in folder.glob("*") if file.is_file()]
        return sum(b"round checkpoint" in file.read_bytes()[:200] for file in files)

    cache = next((lab.folder / "cache").rglob(".records")).parent
    for folder in (cache, lab.folder / "study/start-weights", lab.folder / "brood-router.db.blobs"):
        assert checkpoints_in(folder) <= 4
    tasks = router.get("/v1/tasks?state=done")["tasks"]
    results = [router.task(task["id"])["result"] for task in tasks]
    changes = [result["change"] for result in results if "change" in result]
    assert sum(router.call("GET", f"/v1/blobs/{blob}").status == 200 for blob in changes) <= 2
    assert len(changes) > 4


def test_the_clock_stands_while_other_work_has_the_slots(lab, router):
    lab.worker(router, "bitvector")
    hog = router.submit({"fault": "hang"})
    until(lambda: router.task(hog)["state"] == "running")
    words = ["--minutes=0.005", "--port=0", "--json"]
    producer = lab.start("producer", router.url, lab.study_file(), *words)
    until(lambda: "other work" in (producer.dashboard().get("/v1/study")["reason"] or ""))
    time.sleep(0.6)
    assert producer.dashboard().get("/v1/study")["seconds"] < 0.3
    router.ok("DELETE", f"/v1/tasks/{hog}")
    assert producer.result()["best"]


def test_a_study_whose_time_is_up_before_any_result_fails(lab, frames):
    slow = f"--run=frame_detector={shlex.join([*SLEEPER, '1'])}"
    log = lab.run("search", frames, slow, "--workers=1", "--minutes=0.005", status=1).log
    assert "time was up before any evaluation" in log


def small_detector(lab):
    layer = {"type": "Conv2D", "filters": 8, "kernel_size": 3, "stride": 2, "drop_out_rate": 0}
    layer |= {"activation_function": "relu", "batch_normalization": True}
    layer |= {"pooling_type": None, "pooling_size": 0}
    frames = {"input_width": 100, "gray": False, "joins": [layer | {"stride": 1}], "crop": 64}
    genome = json.loads((ROOT / "examples/genome.json").read_text()) | {
        "problem": "frame_detector",
        "convolution_layers": [layer] * 4,
        "dense_layers": [],
        "frames": frames | {"zoom": 1.5, "recolouring": 0.5},
        "recipe": {"augmentation": 1, "weight_decay": 0.1, "balance": 0.5},
    }
    (lab.folder / "genome.json").write_text(json.dumps(genome))
    return "genome.json"


def test_train_leaves_a_model_at_ctrl_c_goes_on_and_takes_its_own_file(lab, frames):
    train = ["train", small_detector(lab), frames, "--workers=2", "--json"]
    running = lab.start(*train, "--minutes=60")
    running.says("epoch")
    running.stop(signal.SIGINT)
    stopped = running.result()
    assert stopped["out"] == "trained-1.onnx"
    assert lab.run("predict", "trained-1.onnx", frames / "images").out

    resumed = lab.start(*train, "--epochs", stopped["epochs"] + 1, "--out=finder.onnx")
    assert resumed.result()["curves"]["loss"][0] == stopped["curves"]["loss"][0]
    assert not list(lab.folder.glob("*.checkpoint"))

    again = lab.start("train", "finder.onnx", frames, "--epochs=1", "--all-data", "--json")
    assert again.result()["samples"] > resumed.result()["samples"] > stopped["samples"]
    assert "100% of the weights came" in again.log
    assert "test" not in again.result()


def test_a_training_and_a_search_start_from_a_study_a_model_or_a_genome(lab, patches):
    words = ["--max-macs=5000", "--evaluations=1", "--json"]
    first = lab.start("search", patches, *words, "--out=study").result()["best"]["metrics"]
    trained = lab.start("train", "study", patches, "--epochs=1", "--json").result()
    assert trained["samples"] > first["samples"]
    assert trained["macs"] == first["macs"]
    lab.run("export", "study", "genome.json")
    for start, inherited in [("trained-1.onnx", 1), ("genome.json", None)]:
        best = lab.start("search", patches, "--from", start, *words).result()["best"]
        assert best["metrics"].get("inherited") == inherited
