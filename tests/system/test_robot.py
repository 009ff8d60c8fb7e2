"""What goes onto the robot: Keras files, reports, measured latency and the cascade."""

import csv
import json
import re
import shlex
import subprocess
import sys

import h5py
import numpy as np
import pytest
from PIL import Image

from tests.system.harness import ROOT, Lab, until


def predicted(lab, model, folder):
    rows = list(csv.DictReader(lab.run("predict", model, folder).out.splitlines()))
    return [row.pop("file") for row in rows], np.array([list(row.values()) for row in rows], float)


def run_in_keras(file, images):
    file.with_suffix(".json").write_text(json.dumps(images.tolist()))
    command = [ROOT / ".conda/keras/bin/python", ROOT / "tests/nn/run_keras.py", file]
    return np.reshape(json.loads(subprocess.check_output(command)), (len(images), -1))


def convolution(kind, filters, activation, pooling=None, stride=1):
    return {
        "type": kind,
        "filters": filters,
        "kernel_size": 3 + 2 * (filters % 2),
        "stride": stride,
        "batch_normalization": filters > 3,
        "activation_function": activation,
        "pooling_type": pooling,
        "pooling_size": 2,
        "drop_out_rate": 0.1,
    }


@pytest.mark.parametrize(("role", "scale"), [("classifier", 1), ("positioner", [32, 32, 16])])
def test_a_keras_file_gives_what_the_onnx_file_does(lab, patches, genome, role, scale):
    dense = {"units": 6, "batch_normalization": True, "drop_out_rate": 0}
    awkward = json.loads((lab.folder / "genome.json").read_text()) | {
        "convolution_layers": [
            convolution("SeparableConv2D", 3, "hard_sigmoid", "average"),
            convolution("Conv2D", 5, "selu", "average"),
            convolution("SeparableConv2D", 60, "relu", stride=2),
            convolution("SeparableConv2D", 6, "sigmoid", "maximum"),
        ],
        "dense_layers": [dense | {"activation_function": name} for name in ("tanh", "linear")],
        "final_layer_activation_function": "elu",
        "final_layer_batch_normalization": True,
    }
    (lab.folder / "genome.json").write_text(json.dumps(awkward))
    for model in ("m.onnx", "m.h5"):
        lab.run("train", genome, patches, "--epochs=4", "--role", role, "--out", model)
    files, expected = predicted(lab, "m.onnx", patches / "test")
    assert expected.std(axis=0).min() > 0.01
    images = np.array([Image.open(file) for file in files], float)
    assert run_in_keras(lab.folder / "m.h5", images) == pytest.approx(expected / scale, abs=1e-4)

    with h5py.File(lab.folder / "m.h5") as file:
        assert file.attrs["model_config"].count("AveragePooling2D") == 1
        depthwise = [
            layer[name].shape[2]
            for layer in file["model_weights"].values()
            for name in layer.attrs["weight_names"]
            if "depthwise" in name
        ]
    assert depthwise == [8, 8]


@pytest.fixture(scope="module")
def resumed(tmp_path_factory, patches):
    """The --json of a search that was resumed once. Its tests share the group `robot`."""
    with Lab(tmp_path_factory.mktemp("resumed")) as lab:
        command = ["search", patches, "--max-macs=20000", "--seed=1", "--out", lab.folder / "s"]
        lab.run(*command, "--evaluations=9")
        return lab.start(*command, "--evaluations=14", "--json").result()


@pytest.mark.xdist_group("robot")
def test_an_export_reports_thresholds_that_hold_for_any_point_of_the_front(lab, patches, resumed):
    best = resumed["best"]
    (lab.folder / "s").symlink_to(resumed["out"])
    report = lab.run("export", "s", "ball.onnx", "--recall=0.8").out
    assert report == (lab.folder / "ball.onnx.txt").read_text()
    assert re.search(r"average precision( +\S+ \(\S+ to \S+\)){2}", report)
    threshold, *promised = re.search(r"recall 0.8 +(\S+) +(\S+), \S+ +(\S+),", report).groups()
    for split, recall in zip(("validation", "test"), promised, strict=True):
        _, scores = predicted(lab, "ball.onnx", patches / split / "ball")
        assert np.mean(scores >= float(threshold)) == pytest.approx(float(recall), abs=1e-3)
    assert float(promised[0]) >= 0.8

    macs = best["metrics"]["macs"]
    cheaper = lab.run("export", "s", "cheaper.h5", "--max-macs", macs - 1).out
    assert int(re.search(r"(\d+) MACs,", cheaper)[1]) < macs
    assert h5py.is_hdf5(lab.folder / "cheaper.h5")
    assert "so cheap" in lab.run("export", "s", "none.h5", "--max-macs=1", status=1).log


@pytest.mark.xdist_group("robot")
def test_the_best_are_trained_for_longer_and_no_genome_twice(lab, resumed):
    api = lab.start("show", resumed["out"]).dashboard()
    everyone = {id: api.get(f"/v1/individuals/{id}") for id in range(1, 15)}
    assert len({json.dumps(one["genome"]) for one in everyone.values()}) == 14
    longer = [one for one in everyone.values() if one["origin"] == "longer"]
    assert longer
    for one in longer:
        assert one["metrics"]["samples"] > everyone[one["parents"][0]]["metrics"]["samples"]


def test_latency_is_measured_and_is_the_cost(lab, patches):
    search = lab.start(
        "search", patches, "--max-latency=1000", "--max-macs=9000", "--evaluations=2", "--json"
    )
    best = search.result()["best"]
    latency = best["metrics"]["latency_ms"]
    assert latency > 0
    assert best["fitness"] == pytest.approx(best["metrics"]["robust_precision"] - 0.005 * latency)


ROBOT = """
import json, sys
for line in sys.stdin:
    layers = json.loads(line)["payload"]["genome"]["convolution_layers"]
    print(json.dumps({"result": {"latency_ms": max(l["filters"] for l in layers)}}), flush=True)
"""


@pytest.mark.parametrize(("limit", "failed"), [(9, 0), (0.5, 4)])
def test_a_robot_times_and_nothing_over_its_limit_is_trained(lab, router, patches, limit, failed):
    flags = ["--max-latency", limit, "--timed-on=nao", "--evaluations=4", "--max-macs=60000"]
    producer = lab.start("producer", router.url, patches, *flags, "--port=0", "--out=s")
    lab.worker(router, slots=2)
    until(lambda: "no worker offers" in json.dumps(router.get("/v1/queues")))
    robot = shlex.join([sys.executable, "-c", ROBOT])
    lab.start("worker", router.url, "latency:nao", f"--run=latency:nao={robot}", "--slots=1")
    assert producer.wait() == (1 if failed else 0)
    api = lab.start("show", "s").dashboard()
    assert api.get("/v1/study")["failed"] == failed
    for id in range(1, 5):
        one = api.get(f"/v1/individuals/{id}")
        if failed:
            assert "over the limit of 0.5 ms" in one["error"]
        else:
            assert (
                max(layer["filters"] for layer in one["genome"]["convolution_layers"])
                == one["cost"]
                <= limit
            )


def test_a_training_that_is_sent_behind_a_timing_finds_its_data(lab, router, patches):
    def lease(router, type):
        ask = {"worker": {"id": type, "types": [type]}}
        return router.ok("POST", "/v1/leases", ask, Prefer="wait=60")["leases"][0]

    flags = [patches, "--max-latency=1", "--port=0", "--out=s"]
    producer = lab.start("producer", router.url, *flags)
    _, second = lease(router, "latency"), lease(router, "latency")
    report = {"lease": second["lease"], "result": {"latency_ms": 0.5}}
    router.ok("POST", "/v1/reports", {"reports": [report]})
    lease(router, "ball_detector")
    producer.stop()

    empty = lab.router("--store=other.db")
    lab.start("producer", empty.url, *flags)
    blobs = lease(empty, "ball_detector")["blobs"]
    assert {empty.call("HEAD", f"/v1/blobs/{blob}").status for blob in blobs} == {200}


def test_a_cascades_figures_are_those_of_its_three_files_in_a_row(lab, patches):
    command = ["search", patches, "--role=cascade", "--max-macs=30000", "--out=s"]
    assert "The best positioner" in lab.run(*command, "--evaluations=4").out
    result = lab.start(*command, "--evaluations=9", "--json").result()
    assert result["best"] == result["roles"]["classifier"]["best"]
    assert result["roles"]["preclassifier"]["best"]["metrics"]["macs"] <= 10_000

    passing, macs = True, 0
    for role in ("preclassifier", "classifier", "positioner"):
        metrics = result["roles"][role]["best"]["metrics"]
        assert "roles in a row" in lab.run("export", "s", f"{role}.onnx", "--role", role).out
        files, outputs = predicted(lab, f"{role}.onnx", patches / "test")
        macs += np.mean(passing) * metrics["macs"]
        passing &= outputs[:, 0] >= metrics.get("threshold", -np.inf)
    balls = np.array(["/ball/" in file for file in files])
    assert result["cascade"]["test"] == pytest.approx(
        {"recall": passing[balls].mean(), "precision": balls[passing].mean(), "mean_macs": macs}
    )

    api = lab.start(*command).dashboard()
    assert api.call("PATCH", "/v1/populations/1", {"role": "positioner"}).json["field"] == "role"
    positioner = result["roles"]["positioner"]["best"]["id"]
    front = api.get("/v1/progress?role=positioner")["front"]
    assert {row["role"] for row in front} == {"positioner"}
    assert api.get(f"/v1/individuals/{positioner}")["layers"][-1]["shape"] == [1, 1, 3]
