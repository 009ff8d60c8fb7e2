"""Frames that a detector learns only if its first genome suits them."""

import csv
import json
import re

import numpy as np
import pytest
from PIL import Image

from tests.system.c_programs import RGB, CModel

FIRST_TRAINING = ["--evaluations=1", "--workers=1", "--seed=1", "--out=study"]
CHEAP = "--max-macs=5000000"


@pytest.fixture
def samples(real):
    return real("samples/hard-frames.tar.gz") / "learning"


def least_test_precision(lab, data, *flags):
    scores = lab.start("search", data, *FIRST_TRAINING, *flags, "--json").result()["test"]
    return min(value for key, value in scores.items() if key.startswith("ap50_"))


@pytest.mark.parametrize("case", ["arrows", "shared_centres", "tall_posts"])
def test_the_first_training_learns_every_class(lab, samples, case):
    assert least_test_precision(lab, samples / case, CHEAP) > 0.9


def test_a_crowded_frame_gets_all_its_boxes_from_predict_and_from_c(lab, samples):
    assert least_test_precision(lab, samples / "crowded") > 0.9
    lab.run("export", "study", "seeds.onnx")
    lab.run("export", "study", "seeds.c")
    frame = min((samples / "crowded/images/test").iterdir())
    rows = list(csv.DictReader(lab.run("predict", "seeds.onnx", frame).out.splitlines()))
    model = CModel(lab.folder / "seeds.c")
    pixels = np.array(Image.open(frame).convert("RGB"))
    assert 150 < len(rows) < model["MAX_BOXES"]
    assert len(model.detect(pixels, RGB, capacity=model["MAX_BOXES"])) == pytest.approx(
        len(rows), abs=1
    )


def test_the_input_can_be_fixed_to_gray_and_to_sides_that_the_strides_do_not_divide(lab, samples):
    flags = [CHEAP, "--input=168x120", "--gray"]
    assert least_test_precision(lab, samples / "arrows", *flags) > 0.9
    lab.run("export", "study", "arrows.c")
    model = CModel(lab.folder / "arrows.c")
    assert (model["HEIGHT"], model["WIDTH"], model["CHANNELS"]) == (120, 168, 1)


def test_data_says_which_limit_boxes_need_that_are_too_small(lab, samples):
    def audit(*flags):
        return lab.run("data", samples / "crowded", *flags).out

    needed = re.search(r"will be missed.*--max-macs (\d+)", audit("--max-macs=500000"))[1]
    assert "will be missed" not in audit("--max-macs", needed)


def test_mirroring_can_be_forced(lab, samples):
    flags = [*FIRST_TRAINING, CHEAP, "--mirroring=always", "--json"]
    scores = lab.start("search", samples / "arrows", *flags).result()["test"]
    assert max(scores["ap50_left"], scores["ap50_right"]) < 0.9 < scores["ap50_up"]


def test_a_gray_set_has_one_channel_and_its_crops_may_be_whole_frames(lab, genome):
    lab.run("render", "frames", "--problem=frame_detector", "--frames=20")
    for file in lab.folder.glob("frames/images/**/*.png"):
        Image.open(file).convert("L").convert("RGB").save(file)
    genes = json.loads((lab.folder / genome).read_text())
    genes["convolution_layers"] = genes["convolution_layers"][:2]
    genes["frames"] = {"input_width": 128, "gray": False, "joins": [], "zoom": 1, "recolouring": 0}
    genes["frames"] |= {"crop": 128, "crop_height": 96, "batch": 4}
    (lab.folder / genome).write_text(json.dumps(genes))
    lab.run("train", genome, "frames", "--problem=frame_detector", "--epochs=1", "--out=gray.c")
    model = CModel(lab.folder / "gray.c")
    assert (model["HEIGHT"], model["WIDTH"], model["CHANNELS"]) == (96, 128, 1)
