"""Each kind of data that a team may bring."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.system.harness import until


def read_splits(file):
    """A study's packed patches, as (header, pixels, targets) for each split."""
    for name, split in json.loads(file.read_text())["splits"].items():
        pixels = b"".join(
            (file.parent / "data-shards" / one).read_bytes() for one in split["shards"]
        )
        patches = np.frombuffer(pixels, "u1").reshape(-1, *split["shape"])
        yield split | {"split": name}, patches, [np.array(target) for target in split["targets"]]


def splits_of(lab, data, *flags):
    shutil.rmtree(lab.folder / "s", ignore_errors=True)
    lab.run("search", data, "--evaluations=0", "--out=s", *flags)
    return [split for file in sorted(lab.folder.glob("s/*.data")) for split in read_splits(file)]


@pytest.fixture
def frames(lab):
    """A red ball, which is class 1, and a white post on green."""
    for kind in ("images", "labels"):
        (lab.folder / "frames" / kind).mkdir(parents=True)
    for number in range(12):
        x, r = 40 + 9 * number, 8 + number
        image = Image.new("RGB", (320, 240), "green")
        ImageDraw.Draw(image).ellipse((x - r, 150 - r, x + r - 1, 149 + r), "red")
        ImageDraw.Draw(image).rectangle((280, 20, 299, 119), "white")
        image.save(lab.folder / f"frames/images/{number}.png")
        (lab.folder / f"frames/labels/{number}.txt").write_text(
            f"1 {x / 320} 0.625 {r / 160} {r / 120}\n0 0.906 0.292 0.0625 0.417\n"
        )
    (lab.folder / "frames/data.yaml").write_text("names: [post, Ball]")
    return lab.folder / "frames"


def test_frames_become_patches_with_the_right_labels_and_circles(lab, frames):
    splits_by_frame = {}
    for split, pixels, targets in splits_of(lab, frames, "--role=cascade"):
        for name, patch, target in zip(split["names"], pixels, targets, strict=True):
            splits_by_frame.setdefault(name.split(" at ")[0], set()).add(split["split"])
            ys, xs = np.nonzero(patch[..., 0] > patch[..., 1].astype(int) + 64)
            assert target[0] == (len(xs) > 0), name
            if len(target) > 1:
                seen = [xs.mean() + 0.5, ys.mean() + 0.5, (len(xs) / np.pi) ** 0.5]
                assert target[1:] * [32, 32, 16] == pytest.approx(seen, abs=0.6)
    assert len(splits_by_frame) == 12
    assert {tuple(splits) for splits in splits_by_frame.values()} == {
        ("train",),
        ("validation",),
        ("test",),
    }


def test_a_frame_set_says_which_class_it_takes_or_needs(lab, frames):
    assert "Class 1 is the ball" in lab.run("data", frames, "--role=classifier").out
    assert Image.open(lab.folder / "contact-sheet.png").width > 1000
    (frames / "data.yaml").write_text("names: {0: post, 1: orange}")
    assert (
        "post, orange; name the ball's with --ball-class"
        in lab.run("data", frames, "--role=classifier", status=1).log
    )
    (frames / "labels/3.txt").unlink()
    out = lab.run("data", frames, "--ball-class=orange", "--gray", "--resize=24").out
    assert "11 frames with 11 balls" in out
    assert "Left out images/3.png: it has no label file" in out
    assert "24x24 gray" in out


def test_other_class_names_and_mixed_sizes_need_a_flag_each(lab, patches):
    shutil.copytree(patches / "train/ball", lab.folder / "own/Kugel")
    shutil.copytree(patches / "train/no_ball", lab.folder / "own/Rest")
    Image.new("RGB", (40, 50), "blue").save(lab.folder / "own/Rest/odd.png")
    assert "problem: image_classifier" in lab.run("data", "own").log
    unnamed = lab.run("data", "own", "--role=classifier", status=1)
    assert "Kugel, Rest holds the balls" in unnamed.log
    assert "pass --resize 32" in lab.run("data", "own", "--ball-class=kugel", status=1).log
    [(split, *_), *_] = splits_of(lab, "own", "--ball-class=kugel", "--resize=20")
    assert split["shape"] == [20, 20, 3]
    (lab.folder / "own/Kugel").rename(lab.folder / "own/ball")
    (lab.folder / "own/Rest").rename(lab.folder / "own/ball_blurred")
    assert "may hold balls or not" in lab.run("data", "own", status=1).log


@pytest.mark.parametrize("name", ["roboeireann", "uerobocup"])
def test_data_as_it_was_published_is_searched_directly(lab, real, name):
    data = real("data/ball/as-published-sample.tar.gz") / name
    search = lab.start(
        "search", data, "--problem=ball_detector", "--evaluations=2", "--max-macs=40000", "--json"
    )
    assert search.result()["failed"] == 0
    assert "32x32 colour" in search.log


def test_records_hold_the_same_as_the_files_that_they_were_made_of(lab, real, real_patches):
    records = real("samples/patches.tfrecord")
    found = {
        patch.tobytes()
        for _, pixels, targets in splits_of(lab, records)
        for patch in pixels[[target[0] == 1 for target in targets]]
    }
    assert found == {
        Image.open(file).tobytes() for file in sorted(real_patches.glob("train/ball/*"))[:40]
    }
    parts = splits_of(lab, records, "--role=positioner")
    assert sum(len(target) == 4 for *_, targets in parts for target in targets) == 40
    (lab.folder / "cut.tfrecord").write_bytes(records.read_bytes()[:2000])
    assert "record 2: it is cut short" in lab.run("data", "cut.tfrecord", status=1).log


def test_ditefs_state_starts_a_study_with_its_populations_and_genomes(lab, real, patches):
    state = real("samples/ditef-state.tar.gz")
    command = ["search", state, "--data", patches, "--max-macs=1000000", "--out=s"]
    first = lab.run(*command, "--evaluations=3")
    api = lab.start(*command).dashboard()
    expected = 17 - first.log.count("is left out")
    until(lambda: api.get("/v1/individuals?origin=import")["total"] == expected, 200)
    assert expected > 5
    settings = [population["settings"] for population in api.get("/v1/populations")["populations"]]
    assert [(one["role"], one["min_members"]) for one in settings] == [
        ("classifier", 5),
        ("positioner", 5),
    ]
    theirs = [json.loads(file.read_text())["genome"] for file in state.glob("individuals/*")]
    for row in api.get("/v1/individuals?origin=import")["individuals"]:
        assert api.get(f"/v1/individuals/{row['id']}")["genome"] in theirs
