"""`brood data`, on frames as labelling tools export them."""

import csv
import json
import os

import numpy as np
import pytest
from PIL import Image, ImageDraw

SPLITS = ("train", "validation", "test")
PATCHES = "--role=classifier"


def audit(lab, data, *flags):
    """As patches, unless the flags say otherwise."""
    return lab.run("data", data, "--json", *(flags or [PATCHES])).result()


def balls_in(result):
    return [result["splits"][split]["counts"]["ball"] for split in SPLITS]


def first_ball_patches(lab):
    """The brightness of the first row of the train split's balls on the contact sheet."""
    sheet = np.asarray(Image.open(lab.folder / "contact-sheet.png").convert("L"))
    return [sheet[204:268, 4 + 68 * i :][:, :64] for i in range(20)]


def assert_round_balls(lab):
    for patch in first_ball_patches(lab):
        ys, xs = np.nonzero(patch > 150)
        assert 0.15 < len(xs) / patch.size < 0.7
        assert xs.std() == pytest.approx(ys.std(), rel=0.1)
        assert [xs.mean(), ys.mean()] == pytest.approx([32, 32], abs=14)


@pytest.fixture
def exported(real):
    return real("samples/as-exported.tar.gz") / "frames"


@pytest.mark.parametrize(
    "name",
    [
        "plain",
        "upside-down-exif",
        "portrait-exif",
        "stretched",
        "cmyk",
        "keypoints",
        "bmp-and-webp",
        "coco",
    ],
)
def test_each_ball_of_an_export_gives_five_patches_that_show_it(lab, exported, name):
    result = audit(lab, exported / name)
    assert sum(balls_in(result)) == 100
    assert result["left_out"] == result["warnings"] == []
    assert_round_balls(lab)


def test_an_exports_own_splits_are_obeyed(lab, exported):
    assert balls_in(audit(lab, exported / "splits-in-yaml")) == [50, 100, 0]
    assert balls_in(audit(lab, exported / "cvat-subsets")) == [50, 30, 60]
    folder = exported / "yaml-as-argument"
    assert audit(lab, folder / "data.yaml") == audit(lab, folder)
    search = lab.run("search", folder / "data.yaml", PATCHES, "--evaluations=0", "--workers=0")
    assert "(60 balls)" in search.log
    assert "use --problem frame_detector" in search.log


def test_a_label_that_fits_two_images_is_named(lab, exported):
    out = lab.run("data", exported / "one-label-two-images").out
    assert "Left out images/f003.jpg, images/f003.png" in out


def draw_frame(file, number, size=(160, 120), stretched_to=None):
    """A white ball of 20 pixels on green. Gives its YOLO line."""
    x, y = 30 + 4 * number, 40 + number
    image = Image.new("RGB", size, "green")
    ImageDraw.Draw(image).ellipse((x - 10, y - 10, x + 9, y + 9), "white")
    file.parent.mkdir(parents=True, exist_ok=True)
    image.resize(stretched_to or size).save(file)
    return f"0 {x / size[0]} {y / size[1]} {20 / size[0]} {20 / size[1]}\n"


def test_frames_of_several_shapes_that_were_stretched_to_one_keep_their_balls(lab):
    for number in range(18):
        file = lab.folder / f"frames/{number}.png"
        size = [(240, 135), (120, 200), (160, 120)][number % 3]
        file.with_suffix(".txt").write_text(draw_frame(file, number, size, (200, 200)))
    assert sum(balls_in(audit(lab, "frames"))) == 90
    assert_round_balls(lab)


def test_the_list_of_splits_has_every_file_and_its_text_stays_text(lab, patches):
    for name in ("ball", "no_ball"):
        (lab.folder / "own" / name).mkdir(parents=True)
        for file in (patches / "train" / name).iterdir():
            os.link(file, lab.folder / "own" / name / file.name)
    (lab.folder / "own/=1+1,a.png").write_bytes(b"")
    result = audit(lab, "own", "--splits=splits.csv")
    with (lab.folder / "splits.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert rows.pop() == {
        "file": "./=1+1,a.png",
        "split": "",
        "reason": "it is in no class's folder",
    }
    assert sorted(row["file"] for row in rows) == sorted(
        str(file.relative_to(lab.folder / "own")) for file in lab.folder.glob("own/*/*")
    )
    for split in SPLITS:
        balls = [row for row in rows if row["split"] == split and row["file"].startswith("ball/")]
        assert len(balls) == result["splits"][split]["counts"]["ball"] > 0


def test_a_study_file_gives_the_problem_and_its_settings(lab, patches):
    study = {"problem": {"name": "digits", "resize": 8}}
    (lab.folder / "study.json").write_text(json.dumps(study))
    assert "2 classes of 8x8 gray images" in lab.run("data", "study.json", "--data", patches).out
    assert "names no data" in lab.run("data", "study.json", status=2).log
    assert "problem: time_series" in lab.run("data", patches / "circles.csv").log
    assert "takes no data" in lab.run("data", patches, "--problem=bitvector", status=2).log


def test_a_fifo_is_refused_and_not_waited_on(lab):
    (lab.folder / "frames/0.txt").parent.mkdir()
    draw_frame(lab.folder / "frames/0.png", 0)
    for name in ("frames/0.txt", "data.yaml", "patches.tfrecord"):
        os.mkfifo(lab.folder / name)
        assert f"{name} is a FIFO" in lab.run("data", name.split("/")[0], status=1).log


def test_boxes_are_given_in_the_upright_frames_pixels_and_drawn(lab):
    """A phone stores a portrait frame on its side. One label file has overlooked that."""
    images, annotations = [], []
    exif = Image.Exif()
    exif[0x0112] = 6
    for number in range(6):
        file = lab.folder / f"set/images/{number}.png"
        draw_frame(file, number, (120, 160))
        Image.open(file).rotate(90, expand=True).save(file, exif=exif)
        size, box = {"width": 120, "height": 160}, [20 + 4 * number, 30 + number, 20, 20]
        if number == 0:
            size, box = {"width": 160, "height": 120}, [30, 80, 20, 20]
        images.append({"id": number, "file_name": file.name, **size})
        annotations.append({"image_id": number, "category_id": 1, "bbox": box})
    categories = [{"id": 1, "name": "ball"}]
    coco = {"images": images, "annotations": annotations, "categories": categories}
    (lab.folder / "set/result.json").write_text(json.dumps(coco))

    result = audit(lab, "set/result.json", "--problem=frame_detector")
    frames = [frame for split in SPLITS for frame in result["splits"][split]["frames"]]
    assert sorted(frames, key=lambda frame: frame["file"]) == [
        {
            "file": f"images/{n}.png",
            "width": 120,
            "height": 160,
            "boxes": [{"class": "ball", "x": 30 + 4 * n, "y": 40 + n, "width": 20, "height": 20}],
        }
        for n in range(6)
    ]
    assert [warning["file"] for warning in result["warnings"]] == ["images/0.png"]
    # The sheet shows the first frame at twice its size.
    box = result["splits"]["train"]["frames"][0]["boxes"][0]
    x, y = 4 + int(2 * box["x"]), 26 + int(2 * box["y"])
    sheet = Image.open(lab.folder / "contact-sheet.png")
    assert sheet.getpixel((x, y)) == (255, 255, 255)
    assert sheet.getpixel((x + 20, y)) == (255, 177, 59)


def test_real_frames_have_the_boxes_that_their_publisher_counts(lab, real):
    result = audit(lab, real("data/frames/nao.tar.gz"), "--problem=frame_detector")
    assert [len(result["splits"][split]["frames"]) for split in SPLITS] == [266, 85, 74]
    counts = {"ball": 54, "robot": 107, "goal_post": 44, "penalty_mark": 26}
    assert result["splits"]["test"]["counts"] == counts
