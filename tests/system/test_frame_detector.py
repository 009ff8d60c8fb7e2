"""From labelled frames to boxes: the search, the exported file, predict, evaluate and train."""

import contextlib
import csv
import io
import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.system.harness import Lab

pytestmark = pytest.mark.xdist_group("frames")
CLASSES = ["ball", "robot", "goal_post"]
LIMIT = 1_500_000


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("frames")) as lab:
        lab.run("render", "frames", "--problem=frame_detector", "--frames=150")
        flags = ["--problem=frame_detector", "--max-macs", LIMIT, "--evaluations=2", "--seed=1"]
        lab.result = lab.start("search", "frames", *flags, "--out=study", "--json").result()
        lab.report = lab.run("export", "study", "finder.onnx").out
        yield lab


def boxes_of(lab, *arguments):
    return list(csv.DictReader(lab.run("predict", "finder.onnx", *arguments).out.splitlines()))


def corner_and_size(x, y, width, height):
    return [x - width / 2, y - height / 2, width, height]


def test_the_search_finds_boxes_within_the_limit_and_reports_on_each_class(searched):
    assert searched.result["failed"] == 0
    assert 0.8 * LIMIT < searched.result["best"]["metrics"]["macs"] <= LIMIT
    assert searched.result["test"]["map50"] > 0.2
    for name in CLASSES:
        assert f"\n{name}, at a threshold of" in searched.report
    for figure in ("precision", "false finds per frame", "recall, small"):
        assert searched.report.count(f"  {figure}") == len(CLASSES)
    parts = ["typical miss", "Its mAP50 is", "It costs 1,", "ranked it by a fitness", "  total"]
    assert sorted(parts, key=searched.report.index) == parts
    assert searched.report.splitlines()[-1].startswith("  total")
    assert "cannot" in searched.run("export", "study", "finder.h5", status=2).log


@pytest.mark.parametrize("with_crowds", [False, True])
def test_evaluate_scores_the_boxes_of_predict_as_pycocotools_does(searched, with_crowds):
    labels = sorted((searched.folder / "frames/labels/test").iterdir())
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [
            {"id": int(file.stem), "file_name": f"{file.stem}.png", "width": 320, "height": 240}
            for file in labels
        ],
        "categories": [{"id": label, "name": name} for label, name in enumerate(CLASSES)],
        "annotations": [],
    }
    for file in labels:
        for label, *box in map(str.split, file.read_text().splitlines()):
            box = corner_and_size(*(np.array(box, float) * [320, 240, 320, 240]).tolist())
            number = len(truth.dataset["annotations"]) + 1
            is_crowd = with_crowds and number % 4 == 0
            if is_crowd:
                box = [0, box[1], 320, 240 - box[1]]
            truth.dataset["annotations"].append(
                {"id": number, "image_id": int(file.stem), "category_id": int(label)}
                | {"bbox": box, "area": box[2] * box[3], "iscrowd": int(is_crowd)}
            )
    data = searched.folder / "frames"
    if with_crowds:
        data = shutil.copytree(data / "images/test", searched.folder / "crowds")
        (data / "instances.json").write_text(json.dumps(truth.dataset))
    found = [
        {
            "image_id": int(row["file"][-10:-4]),
            "category_id": CLASSES.index(row["class"]),
            "score": float(row["score"]),
            "bbox": corner_and_size(*(float(row[key]) for key in ("x", "y", "width", "height"))),
        }
        for row in boxes_of(searched, "frames/images/test", "--threshold=0")
    ]
    assert 10 * len(labels) < len(found) <= 100 * len(labels)
    with contextlib.redirect_stdout(io.StringIO()):
        truth.createIndex()
        scoring = COCOeval(truth, truth.loadRes(found), "bbox")
        scoring.evaluate()
        scoring.accumulate()
    expected = scoring.eval["precision"][0, :, :, 0, -1].mean(axis=0)

    metrics = searched.start("evaluate", "finder.onnx", data, "--json").result()
    assert [metrics[f"ap50_{name}"] for name in CLASSES] == pytest.approx(expected, abs=1e-6)
    assert metrics["map50"] == pytest.approx(expected.mean(), abs=1e-6)
    if not with_crowds:
        assert metrics["map50"] == pytest.approx(searched.result["test"]["map50"], abs=2e-3)
    low, high = metrics["intervals"]["map50"]
    assert low < metrics["map50"] < high


def test_frames_of_any_size_get_boxes_in_their_own_pixels_and_are_drawn(searched):
    surest = max(boxes_of(searched, "frames/images/test"), key=lambda row: float(row["score"]))
    Image.open(searched.folder / surest["file"]).resize((960, 480)).save(searched.folder / "l.png")
    again = boxes_of(searched, "l.png", "--draw=seen")[0]
    assert again["class"] == surest["class"]
    for key, zoom in {"x": 3, "y": 2, "width": 3, "height": 2}.items():
        assert float(again[key]) / zoom == pytest.approx(float(surest[key]), abs=3)
    drawn = np.array(Image.open(searched.folder / "seen/l.png"))
    assert 0 < (drawn != np.array(Image.open(searched.folder / "l.png"))).mean() < 0.2
    assert not boxes_of(searched, "l.png", "--threshold=1")
    over = searched.run("predict", "finder.onnx", "l.png", "--draw=.", status=2)
    assert "would write over" in over.log


def test_evaluate_matches_classes_by_name_and_draws_the_mistakes(searched):
    hall = searched.folder / "hall"
    shutil.copytree(searched.folder / "frames/images/test", hall / "images")
    (hall / "labels").mkdir()
    for file in (searched.folder / "frames/labels/test").iterdir():
        lines = [f"{2 - int(line[0])}{line[1:]}\n" for line in file.read_text().splitlines()]
        (hall / "labels" / file.name).write_text("".join(lines))
    (hall / "classes.txt").write_text("referee\nRobot\nball\n")
    own = searched.start("evaluate", "finder.onnx", "frames", "--json").result()
    other = searched.start("evaluate", "finder.onnx", hall, "--json", "--mistakes=wrong")
    assert other.result()["split"] == "all"
    assert other.result()["map50"] == pytest.approx((own["ap50_ball"] + own["ap50_robot"]) / 2)
    assert "no class referee" in other.log
    assert 0 < len(list((searched.folder / "wrong").glob("*.png"))) <= 30


def test_evaluate_knows_the_training_frames_under_any_name_and_format(searched):
    pile = searched.folder / "pile"
    for part in ("images", "labels"):
        (pile / part).mkdir(parents=True)
    (pile / "classes.txt").write_text("\n".join(CLASSES))
    for split, count in (("train", 7), ("test", 4)):
        for file in sorted((searched.folder / "frames/images" / split).iterdir())[:count]:
            Image.open(file).save(pile / f"images/x{file.stem}.bmp")
            labels = searched.folder / f"frames/labels/{split}/{file.stem}.txt"
            shutil.copy(labels, pile / f"labels/x{file.stem}.txt")
    honest = searched.start("evaluate", "finder.onnx", pile, "--json").result()
    assert (honest["images"], honest["left_out"]) == (4, 7)
    assert "boxes of ball" in honest["few_examples"]
    everything = searched.run("evaluate", "finder.onnx", pile, "--split=all")
    assert "all (11)" in everything.out
    assert "are rough, as they rest on only" in everything.out
    assert "7 of these 11 images were trained on" in everything.log


def test_frames_without_a_box_give_false_finds_per_frame(searched):
    empty = searched.folder / "empty"
    shutil.copytree(searched.folder / "frames/images/test", empty / "images")
    (empty / "labels").mkdir()
    for file in (empty / "images").iterdir():
        (empty / f"labels/{file.stem}.txt").touch()
    (empty / "classes.txt").write_text("\n".join(CLASSES))
    metrics = searched.start("evaluate", "finder.onnx", empty, "--json").result()
    assert metrics["false_finds_per_frame"] == pytest.approx(len(boxes_of(searched, empty)) / 30)
    assert metrics["map50"] is None
    assert re.search(r"\nap50 ball +-\n", searched.run("evaluate", "finder.onnx", empty).out)


def test_a_file_that_was_not_named_is_replaced_only_if_brood_wrote_it(searched):
    folder = searched.folder / "mine"
    folder.mkdir()
    searched.run("export", "study", "genome.json")
    frame = min((searched.folder / "frames/images/test").iterdir())
    train = ["train", "genome.json", "frames", "--out=mine/b.c"]
    mistakes = ["evaluate", "finder.onnx", "frames", "--threshold=0", "--mistakes=mine"]
    for name, command in [
        ("a.h", ["export", "study", "mine/a.c"]),
        ("a.onnx.txt", ["export", "study", "mine/a.onnx"]),
        ("b.h", train),
        (frame.name, ["predict", "finder.onnx", frame, "--draw=mine"]),
        (f"images_test_{frame.name}", mistakes),
    ]:
        before = set(folder.iterdir())
        shutil.copy(frame, folder / name)
        assert f"mine/{name} would be overwritten" in searched.run(*command, status=2).log
        assert (folder / name).read_bytes() == frame.read_bytes()
        (folder / name).unlink()
        assert set(folder.iterdir()) == before
        for _ in range(0 if command is train else 2):
            searched.run(*command)

    shutil.copy(frame, searched.folder / "contact-sheet.png")
    for _ in range(2):
        audit = searched.run("data", "frames", "--problem=frame_detector")
        assert "Look at contact-sheet-2.png" in audit.out


def test_the_validation_figures_are_those_of_the_exported_model(searched):
    flags = ["finder.onnx", "frames", "--split=validation", "--json"]
    exported = searched.start("evaluate", *flags).result()
    for key in ("map50", "false_finds_per_frame"):
        assert searched.result["best"]["metrics"][key] == pytest.approx(exported[key], abs=0.002)


def test_held_out_frames_are_trained_on_as_the_others_are(searched):
    flags = ["finder.onnx", "frames", "--epochs=1", "--json"]
    usual, of_all = (
        searched.start("train", *flags, *more).result() for more in ([], ["--all-data"])
    )
    assert of_all["curves"]["loss"][0] < 1.15 * usual["curves"]["loss"][0]


def test_a_genome_trains_on_either_engine(searched):
    searched.run("export", "study", "genome.json")
    file = searched.folder / "genome.json"
    genome = json.loads(file.read_text())
    # Muon magnifies differences in rounding, so that the engines would soon part ways.
    genome["recipe"]["muon"] = False
    file.write_text(json.dumps(genome | {"initial_learning_rate": 0.003}))
    flags = ["genome.json", "frames", "--epochs=1", "--max-macs", LIMIT, "--json"]
    fused = searched.start("train", *flags).result()
    stock = searched.start("train", *flags, "--engine=stock").result()
    assert fused["macs"] == searched.result["best"]["metrics"]["macs"]
    assert fused["curves"]["loss"] == pytest.approx(stock["curves"]["loss"], rel=0.02)
    assert "cannot express" in searched.run("train", *flags, "--out=m.h5", status=2).log


def test_named_classes_are_searched_for_within_a_measured_latency(searched):
    flags = ["frames", "--problem=frame_detector", "--max-macs=200000", "--classes=robot,ball"]
    wrong = searched.run("search", *flags, "--class-weight=goal_post=2", status=2)
    assert "class_weights names goal_post, but the classes are robot, ball" in wrong.log
    timed = ["--class-weight=ball=3", "--max-latency=1000", "--evaluations=1", "--json"]
    metrics = searched.start("search", *flags, *timed).result()["best"]["metrics"]
    assert {key for key in metrics if key.startswith("ap50")} == {"ap50_ball", "ap50_robot"}
    assert 0 < metrics["latency_ms"] < 1000


def test_real_frames_train(lab, searched, real):
    genome = searched.result["best"]["genome"]
    (lab.folder / "genome.json").write_text(json.dumps(genome))
    result = lab.start("train", "genome.json", real("data/frames/nao.tar.gz"), "--json").result()
    assert result["validation"]["ap50_ball"] > 0.2
