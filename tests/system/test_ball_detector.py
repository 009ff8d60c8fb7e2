"""From a folder of patches to a model, and everything that can be wrong with the folder."""

import csv
import json
import math
import shutil

import pytest
from PIL import Image

from tests.system.harness import ROOT, until


@pytest.fixture
def data(lab, patches):
    return shutil.copytree(patches, lab.folder / "data")


def predictions(lab, model, path):
    return list(csv.DictReader(lab.run("predict", model, path).out.splitlines()))


def average_precision(rows):
    ranked = ["/ball/" in row["file"] for row in sorted(rows, key=lambda row: -float(row["score"]))]
    return sum(sum(ranked[:n]) / n for n, ball in enumerate(ranked, 1) if ball) / sum(ranked)


def test_a_search_on_real_patches_exports_a_good_detector(lab, real_patches):
    result = lab.start(
        "search",
        real_patches,
        "--evaluations=8",
        "--max-macs=60000",
        "--seed=1",
        "--out=s",
        "--json",
    ).result()
    assert result["best"]["metrics"]["macs"] <= 60_000
    lab.run("export", "s", "ball.onnx")
    for split, metrics in [("validation", result["best"]["metrics"]), ("test", result["test"])]:
        measured = average_precision(predictions(lab, "ball.onnx", real_patches / split))
        assert measured == pytest.approx(metrics["average_precision"], abs=1e-3)
    assert result["best"]["metrics"]["average_precision"] > 0.9


def test_a_positioner_predicts_circles_in_pixels(lab, data):
    result = lab.start(
        "search",
        "data",
        "--role=positioner",
        "--evaluations=6",
        "--max-macs=60000",
        "--seed=1",
        "--out=s",
        "--json",
    ).result()
    lab.run("export", "s", "circle.onnx")
    truth = {
        "data/" + row["file"]: row
        for row in csv.DictReader((data / "circles.csv").read_text().splitlines())
    }
    errors = [
        math.hypot(*(float(row[axis]) - float(truth[row["file"]][axis]) for axis in "xy"))
        for row in predictions(lab, "circle.onnx", "data/validation/ball")
    ]
    assert sum(errors) / len(errors) == pytest.approx(
        result["best"]["metrics"]["centre_error"], abs=1e-3
    )
    assert result["best"]["fitness"] < 0


def test_the_demo_says_that_it_is_rendered_and_how_to_export(lab):
    demo = lab.run("demo", "--problem=ball_detector", "--evaluations=2", "--max-macs=20000")
    assert "rendered" in demo.log
    for words in (
        "convolution",
        "validation: average precision",
        "test:",
        "brood export brood-study-1",
    ):
        assert words in demo.out


def test_the_papers_study_runs_and_other_data_does_not_resume_it(lab, data):
    command = [
        "search",
        ROOT / "examples/ball-detector-paper.json",
        "--data=data",
        "--max-macs=300000",
        "--evaluations=4",
        "--out=s",
        "--json",
    ]
    assert "recipe" not in lab.start(*command).result()["best"]["genome"]
    next(data.glob("train/ball/*")).unlink()
    assert "other data" in lab.run(*command, status=2).log
    shutil.rmtree(data)
    assert lab.start("search", "--out=s", "--evaluations=5", "--json").result()["evaluations"] == 5


def test_a_killed_worker_and_a_late_one_cost_no_individual(lab, quick_router, patches):
    router = quick_router
    flags = ["--evaluations=6", "--max-macs=40000", "--seed=1", "--port=0", "--json"]
    producer = lab.start("producer", router.url, patches, *flags)
    dashboard = producer.dashboard()
    slow = lab.worker(router, "--engine=stock")
    until(
        lambda: (
            dashboard.get("/v1/study")["evaluations"] > 0
            and router.get("/v1/workers")["workers"][0]["tasks"]
        ),
        seconds=200,
    )
    slow.kill()
    lab.worker(router, "--cache=elsewhere", slots=2)
    result = producer.result()
    assert (result["evaluations"], result["failed"]) == (6, 0)
    for id in range(1, 7):
        lab.run("export", result["out"], "genome.json", "--individual", id)


def test_training_repeats_from_its_seed(lab, patches, genome):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        result = lab.start(
            "train", genome, patches, "--epochs=2", f"--out={name}.onnx", "--seed", seed, "--json"
        ).result()
    first, same, other = ((lab.folder / f"{name}.onnx").read_bytes() for name in "abc")
    assert first == same != other
    assert len(result["curves"]["loss"]) == 2


def test_a_diverged_training_is_a_failure(lab, patches):
    genome = json.loads((ROOT / "examples/genome.json").read_text())
    del genome["recipe"]
    (lab.folder / "wild.json").write_text(
        json.dumps(genome | {"optimizer": "SGD", "initial_learning_rate": 1e6})
    )
    assert "diverged" in lab.run("train", "wild.json", patches, "--role=positioner", status=1).log


def test_the_learning_rate_factor_is_applied(lab, patches):
    genome = json.loads((ROOT / "examples/genome.json").read_text())
    del genome["recipe"]
    losses = []
    for factor in (0, 1):
        (lab.folder / "g.json").write_text(
            json.dumps(genome | {"learning_rate_factor_per_epoch": factor})
        )
        losses.append(
            lab.start("train", "g.json", patches, "--epochs=5", "--json").result()["curves"]["loss"]
        )
    assert losses[0][0] == losses[1][0]
    assert losses[0][4] > losses[1][4]


def test_an_unsplit_folder_of_jpegs_with_stray_files_is_split(lab, patches, genome):
    for kind, name in [("ball", "Ball"), ("no_ball", "No Ball")]:
        (lab.folder / "flat" / name).mkdir(parents=True)
        for stray in (".DS_Store", "Thumbs.db", "._1.jpg"):
            (lab.folder / "flat" / name / stray).write_text("junk")
        for file in patches.glob(f"*/{kind}/*.png"):
            Image.open(file).convert("RGB").save(lab.folder / "flat" / name / f"{file.stem}.JPG")
    log = lab.run("train", genome, "flat", "--epochs=1").log
    assert "runs of neighbouring file names" in log
    assert "32x32 gray patches" in log


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: shutil.rmtree(data), "data does not exist"),
        (lambda data: shutil.rmtree(data / "test/no_ball"), "data/test/no_ball is missing"),
        (
            lambda data: [file.unlink() for file in data.glob("train/ball/*")],
            "data/train/ball holds no",
        ),
        (
            lambda data: [(data / f"test/ball/bad{n}.png").write_text("oops") for n in range(200)],
            "test/ball/bad0.png",
        ),
        (
            lambda data: Image.new("L", (64, 48)).save(data / "train/ball/0.png"),
            "data/train/ball/0.png is 64x48, but the other patches are 32x32",
        ),
    ],
)
def test_bad_data_is_named_before_any_training(lab, data, spoil, cause):
    spoil(data)
    assert cause in lab.run("search", "data", "--out=s", "--evaluations=0", status=1).log
    assert not (lab.folder / "s").exists()


def test_a_ball_without_a_circle_is_named(lab, data):
    header, first, *rest = (data / "circles.csv").read_text().splitlines()
    (data / "circles.csv").write_text("\n".join([header, *rest]))
    assert (
        f"no row for {first.split(',')[0]}"
        in lab.run("search", "data", "--role=positioner", status=1).log
    )


def test_predict_keeps_names_as_text_and_goes_on_after_a_bad_image(lab, patches, genome):
    lab.run("train", genome, patches, "--epochs=1", "--out=m.onnx")
    Image.new("L", (8, 8)).save(lab.folder / "small.png")
    Image.new("RGB", (32, 32), "red").save(lab.folder / '=a,"b".png')
    program = lab.run("predict", "m.onnx", "small.png", '=a,"b".png', status=1)
    assert "small.png is 8x8, but the model takes 32x32" in program.log
    assert [row["file"] for row in csv.DictReader(program.out.splitlines())] == ['./=a,"b".png']
    assert "small.png," in lab.run("predict", "m.onnx", "small.png", "--resize").out
    assert "no ONNX model" in lab.run("predict", "small.png", "small.png", status=1).log
    assert "is a genome" in lab.run("predict", genome, "small.png", status=2).log
