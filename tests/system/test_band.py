"""Frames whose upper half is a ceiling with no box, on which a detector spends no MACs."""

import csv
import re
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.system.c_programs import RGB, CModel
from tests.system.harness import ROOT, Lab

pytestmark = pytest.mark.xdist_group("band")
SIDE, BALL = 96, 16
SEARCH = ["search", "frames", "--max-macs=500000", "--evaluations=1", "--workers=1", "--seed=1"]


def frame_with_ball(random, x, y):
    picture = Image.fromarray(random.integers(40, 90, (SIDE, SIDE, 3), dtype=np.uint8))
    corners = x - BALL / 2, y - BALL / 2, x + BALL / 2 - 1, y + BALL / 2 - 1
    ImageDraw.Draw(picture).ellipse(corners, fill=(240, 140, 30))
    return picture


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    """A lab with a study and its finder.onnx. floor.png and ceiling.png each show a ball."""
    with Lab(tmp_path_factory.mktemp("band")) as lab:
        random = np.random.default_rng(1)
        for split, count in {"train": 190, "val": 30, "test": 30}.items():
            images, labels = (lab.folder / "frames" / kind / split for kind in ("images", "labels"))
            images.mkdir(parents=True)
            labels.mkdir(parents=True)
            for number in range(count):
                x, y = random.integers((BALL, SIDE // 2 + BALL // 2), SIDE - BALL // 2)
                frame_with_ball(random, x, y).save(images / f"{split}{number}.png")
                box = " ".join(str(value / SIDE) for value in (x, y, BALL, BALL))
                (labels / f"{split}{number}.txt").write_text(f"0 {box}\n")
        (lab.folder / "frames/data.yaml").write_text(
            "train: images/train\nval: images/val\ntest: images/test\nnames: [ball]\n"
        )
        frame_with_ball(random, 30, 70).save(lab.folder / "floor.png")
        frame_with_ball(random, 30, 20).save(lab.folder / "ceiling.png")
        lab.search = lab.run(*SEARCH, "--out=study")
        lab.report = lab.run("export", "study", "finder.onnx").out
        yield lab


def centres_in(text):
    return [(float(row["x"]), float(row["y"])) for row in csv.DictReader(text.splitlines())]


def surest_centre(lab, model, file):
    return centres_in(lab.run("predict", model, file, "--threshold=0.3").out)[0]


def test_the_search_and_the_report_say_which_rows_the_model_reads(hall):
    assert "--whole-frame" in hall.search.log
    height = int(re.search(r"input: +\[batch, (\d+)", hall.report)[1])
    first, last = map(int, re.search(r"reads only the rows (\d+) to (\d+)", hall.report).groups())
    assert 0.3 * height < first <= height / 2
    assert last == height - 1
    assert centres_in(hall.run("predict", "finder.onnx", "ceiling.png").out) == []


def test_onnx_c_and_opencv_find_the_ball_at_its_place_in_the_whole_frame(hall):
    centre = surest_centre(hall, "finder.onnx", "floor.png")
    assert centre == pytest.approx((30, 70), abs=3)
    for flags in ([], ["--int8"]):
        hall.run("export", "study", f"finder{len(flags)}.c", *flags)
        pixels = np.array(Image.open(hall.folder / "floor.png"))
        [box] = CModel(hall.folder / f"finder{len(flags)}.c").detect(pixels, RGB)
        assert (box["x"], box["y"]) == pytest.approx(centre, abs=0.5)
    hall.run("export", "study", "first.onnx", "--channels-first")
    example = [ROOT / ".conda/opencv/bin/python", ROOT / "examples/find_boxes.py"]
    printed = subprocess.check_output(
        [*example, "first.onnx", "floor.png"], cwd=hall.folder, text=True
    )
    assert centres_in(printed) == [pytest.approx(centre, abs=1)]


def test_an_exported_file_trains_on_with_its_band(hall):
    training = hall.run("train", "finder.onnx", "frames", "--epochs=2", "--out=more.onnx")
    assert "100% of the weights" in training.log
    assert surest_centre(hall, "more.onnx", "floor.png") == pytest.approx((30, 70), abs=3)


def test_with_whole_frame_the_ceiling_is_read_too(hall):
    hall.run(*SEARCH, "--whole-frame", "--from=study", "--out=whole")
    assert "reads only" not in hall.run("export", "whole", "whole.onnx").out
    assert surest_centre(hall, "whole.onnx", "ceiling.png") == pytest.approx((30, 20), abs=3)
