"""Images that use a narrow part of their 16 bits, from training to predict and C."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.system.c_programs import GRAY16, CModel

GROUND = 7900


def with_disc(seed, size, radius):
    """The disc is 150 counts brighter than the ground, and one pixel is stuck at white."""
    random = np.random.default_rng(seed)
    x, y = random.integers(8, size - 8, 2)
    rows, columns = np.mgrid[:size, :size]
    disc = np.hypot(columns + 0.5 - x, rows + 0.5 - y) < radius
    values = (random.normal(GROUND, 10, disc.shape) + 150 * disc).astype("u2")
    values[0, 0] = 65535
    return values, (x, y)


def save(values, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(values).save(file)


def splits(*counts):
    names = np.repeat(["train", "val", "test"], counts)
    return enumerate(names)


def test_frames_are_learned_and_predict_evaluate_and_c_agree(lab, genome):
    for seed, split in splits(30, 8, 8):
        values, (x, y) = with_disc(seed, 64, 5)
        save(values, lab.folder / f"set/images/{split}/{seed}.{['png', 'tiff', 'pgm'][seed % 3]}")
        labels = lab.folder / f"set/labels/{split}/{seed}.txt"
        labels.parent.mkdir(parents=True, exist_ok=True)
        labels.write_text(f"0 {x / 64} {y / 64} {10 / 64} {10 / 64}")
    genes = json.loads(Path(genome).read_text())
    genes["convolution_layers"] = genes["convolution_layers"][:2]
    genes["frames"] = {"input_width": 64, "gray": True, "joins": [], "crop": 32}
    genes["frames"] |= {"zoom": 1.2, "recolouring": 0}
    Path(genome).write_text(json.dumps(genes))
    train = ["train", genome, "set", "--problem=frame_detector", "--epochs=1", "--json"]
    for file in ("warm.onnx", "warm.c"):
        found = lab.start(*train, "--out", file).result()["test"]["map50"]
    assert found > 0.8
    scored = lab.start("evaluate", "warm.onnx", "set", "--json").result()
    assert scored["map50"] == pytest.approx(found)

    model = CModel(lab.folder / "warm.c")
    assert (
        GROUND - 80
        < model["RANGE_LOW"]
        < GROUND
        < GROUND + 150
        < model["RANGE_HIGH"]
        < GROUND + 230
    )
    values, _ = with_disc(99, 64, 5)
    save(values, lab.folder / "new.png")
    row = next(csv.DictReader(lab.run("predict", "warm.onnx", "new.png").out.splitlines()))
    box = model.detect(values, GRAY16)[0]
    for key in ("score", "x", "y", "width"):
        assert box[key] == pytest.approx(float(row[key]), rel=0.01)
    save(values + 5000, lab.folder / "hot.png")
    assert "far outside" in lab.run("predict", "warm.onnx", "hot.png").log


@pytest.mark.parametrize("problem", ["ball_detector", "image_classifier", "digits"])
def test_small_images_take_their_range_from_the_training_split(lab, genome, problem):
    for seed, split in splits(80, 20, 20):
        values, _ = with_disc(seed, 24, 7 * (seed % 2))
        save(values, lab.folder / f"set/{split}/{['no_ball', 'ball'][seed % 2]}/{seed}.png")
    save(values + 20000, lab.folder / "set/test/ball/hot.png")
    if problem == "digits":
        (lab.folder / "genome.json").write_text(json.dumps({"hidden": [16], "batch_size": 8}))
    flags = [f"--problem={problem}", "--epochs=15", "--batch-size=8", "--out=m.onnx", "--json"]
    trained = lab.start("train", genome, "set", *flags)
    key = "average_precision" if problem == "ball_detector" else "accuracy"
    test = trained.result()["test"][key]
    assert test > 0.85
    assert "values from 78" in trained.log
    assert "hot.png" in trained.log
    assert lab.start("evaluate", "m.onnx", "set", "--json").result()[key] == pytest.approx(test)
    everything = lab.run("evaluate", "m.onnx", "set", "--split=all")
    assert "80 of these 121 images were trained on" in everything.log
