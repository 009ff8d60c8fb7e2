"""Small images in any classes, and `brood evaluate` on the models of images."""

import csv
import random
import shutil

import pytest
from PIL import Image, ImageDraw

from tests.system.harness import Lab

pytestmark = pytest.mark.xdist_group("classes")
# Two are mirror images, one is rare, and a spreadsheet would take its name for a formula.
COUNTS = {"left": 150, "right": 150, "=stop, now": 24}


def draw_sign(name, draws):
    side = draws.randrange(16, 30)
    sign = Image.new("RGB", (side, side + draws.randrange(4)), (draws.randrange(90),) * 3)
    near, far = (side * draws.uniform(low, low + 0.15) for low in (0.1, 0.75))
    corners = {
        "left": [(near, side / 2), (far, near), (far, far)],
        "right": [(far, side / 2), (near, near), (near, far)],
        "=stop, now": [(near, near), (far, near), (far, far), (near, far)],
    }
    ImageDraw.Draw(sign).polygon(corners[name], (draws.randrange(170, 256), 200, 60))
    return sign


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("signs")) as lab:
        draws = random.Random(1)
        for name, count in COUNTS.items():
            (lab.folder / "signs" / name).mkdir(parents=True)
            for number in range(count):
                draw_sign(name, draws).save(lab.folder / "signs" / name / f"{number}.png")
        flags = ["--problem=image_classifier", "--max-macs=30000", "--evaluations=4", "--seed=1"]
        lab.result = lab.start("search", "signs", *flags, "--out=study", "--json").result()
        lab.report = lab.run("export", "study", "signs.onnx").out
        yield lab


def test_mirrored_and_rare_classes_of_mixed_sizes_are_told_apart(searched):
    assert searched.result["best"]["metrics"]["macs"] <= 30_000
    assert searched.result["test"]["balanced_accuracy"] > 0.95
    assert "=stop, now" in searched.report
    searched.run("export", "study", "signs.h5")
    rows = searched.run("predict", "signs.onnx", "signs/=stop, now", "--resize").out.splitlines()
    assert rows[0] == "file,class,probability"
    assert {row["class"] for row in csv.DictReader(rows)} == {"'=stop, now"}


def test_evaluate_takes_the_splits_of_the_search_or_all_that_was_not_trained_on(searched):
    named = searched.start("evaluate", "signs.onnx", "signs", "--split=test", "--json").result()
    assert named["accuracy"] == searched.result["test"]["accuracy"]
    assert named["images"] < 100
    unseen = searched.start("evaluate", "signs.onnx", "signs", "--json").result()
    assert named["images"] < unseen["images"] < unseen["left_out"] == 324 - unseen["images"]
    assert "with 95% intervals" in searched.run("evaluate", "signs.onnx", "signs").out


def test_mistakes_are_written_and_an_unknown_class_is_named(searched):
    hall = searched.folder / "hall"
    for name in ("left", "right"):
        shutil.copytree(searched.folder / "signs" / name, hall / name.title())
    (hall / "Right/7.png").rename(hall / "Left/misfiled.png")
    searched.run("evaluate", "signs.onnx", hall, "--split=all", "--mistakes=wrong")
    assert (searched.folder / "wrong/left-taken-for-right/Left_misfiled.png").exists()
    (hall / "Left").rename(hall / "ahead")
    assert "class ahead" in searched.run("evaluate", "signs.onnx", hall, status=1).log


@pytest.mark.parametrize(
    ("role", "figure"), [("classifier", "average_precision"), ("positioner", "centre_error")]
)
def test_evaluate_gives_a_detectors_test_figures(lab, patches, genome, role, figure):
    flags = ["--role", role, "--epochs=3", "--out=m.onnx", "--json"]
    trained = lab.start("train", genome, patches, *flags).result()["test"]
    scored = lab.start("evaluate", "m.onnx", patches, "--json", "--mistakes=wrong").result()
    assert {key: scored[key] for key in trained} == pytest.approx(trained, abs=1e-4)
    assert scored["intervals"][figure][0] < scored[figure] < scored["intervals"][figure][1]
    assert list((lab.folder / "wrong").rglob("*.png"))


def test_the_wrong_kind_of_thing_is_named(searched):
    for words, what in [
        (["predict", "study", "signs"], "brood export"),
        (["evaluate", "study", "signs"], "brood export"),
        (["evaluate", "signs.onnx", "study"], "study"),
        (["evaluate", "signs", "signs.onnx"], "evaluate takes"),
    ]:
        assert what in searched.run(*words, status=2).log


def test_a_released_model_is_scored_and_says_that_it_has_no_threshold(lab, real):
    released = real("released/e15424c.tar.gz")
    scoring = lab.start(
        "evaluate", released / "models/classifier.onnx", released / "sources/patches", "--json"
    )
    report = (released / "models/classifier.onnx.txt").read_text()
    [line] = (line for line in report.splitlines() if line.startswith("average precision"))
    assert scoring.result()["average_precision"] == pytest.approx(float(line.split()[6]), abs=6e-4)
    assert "holds no threshold" in scoring.log
