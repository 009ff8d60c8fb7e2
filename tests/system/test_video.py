"""A morning at a competition, as docs/guide.md tells it: from a video to a better detector."""

import csv
import io
import json
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.system.harness import Lab, until
from tests.system.videos import FFMPEG, H264, WITHOUT_LOSS, ffmpeg, film

pytestmark = pytest.mark.xdist_group("video")
CLASSES = ["ball", "robot", "goal_post"]
FORMATS = ["yolo", "coco", "cvat", "label-studio"]


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    """A study on frames from home, and a video of 60 others whose labels only the test knows."""
    with Lab(tmp_path_factory.mktemp("video")) as lab:
        lab.run("render", "home", "--problem=frame_detector", "--frames=150")
        lab.run(
            "search", "home", "--max-macs=1500000", "--evaluations=2", "--seed=1", "--out=study"
        )
        lab.run("export", "study", "finder.onnx")
        lab.run("render", "truth", "--problem=frame_detector", "--frames=60", "--seed=2")
        lab.frames = sorted(lab.folder.glob("truth/images/*/*.png"), key=lambda file: file.name)
        film(lab.frames, lab.folder / "hall.mkv", WITHOUT_LOSS)
        film(lab.frames, lab.folder / "hall.mp4", [*H264, "-movflags", "+faststart"])
        yield lab


def rows_of(program):
    return list(csv.DictReader(program.out.splitlines()))


def true_boxes(image):
    labels = image.parents[2] / "labels" / image.parent.name / f"{image.stem}.txt"
    return [
        (int(line.split()[0]), *map(float, line.split()[1:]))
        for line in labels.read_text().splitlines()
    ]


def frames_by_split(lab, data):
    splits = lab.start("data", data, "--problem=frame_detector", "--json").result()["splits"]
    return {name: split["frames"] for name, split in splits.items()}


def test_a_video_gives_the_boxes_of_its_frames_with_their_numbers_and_times(hall):
    of_video = rows_of(hall.run("predict", "finder.onnx", "hall.mkv"))
    of_images = rows_of(hall.run("predict", "finder.onnx", *hall.frames))
    assert len(of_video) == len(of_images) > 20
    for row, expected in zip(of_video, of_images, strict=True):
        number = int(row.pop("frame"))
        assert float(row.pop("seconds")) == pytest.approx(number / 10)
        assert row | {"file": str(hall.frames[number])} == expected


def test_the_drawing_of_a_video_is_vp9_and_replaces_only_its_own_kind(hall):
    for _ in range(2):
        hall.run("predict", "finder.onnx", "hall.mp4", "--draw=seen")
    probe = [FFMPEG.with_name("ffprobe"), "-loglevel", "error", "-count_frames", "-of", "csv"]
    probe += [
        "-show_entries",
        "stream=codec_name,width,nb_read_frames",
        hall.folder / "seen/hall.webm",
    ]
    assert subprocess.check_output(probe, text=True).split() == ["stream,vp9,320,60"]
    shutil.copy(hall.folder / "hall.mkv", hall.folder / "seen/hall.webm")
    assert (
        "overwritten" in hall.run("predict", "finder.onnx", "hall.mp4", "--draw=seen", status=2).log
    )


@pytest.mark.parametrize("name", ["hall.mkv", "hall.mp4"])
def test_a_video_that_is_cut_short_gives_its_frames_and_a_warning(hall, name):
    whole = (hall.folder / name).read_bytes()
    (hall.folder / f"cut:{name}").write_bytes(whole[: len(whole) // 2])
    cut = hall.run("predict", "finder.onnx", f"cut:{name}", "--threshold=0")
    assert "cut short" in cut.log
    assert 15 < len({row["frame"] for row in rows_of(cut)}) < 45
    assert "cut short" not in hall.run("predict", "finder.onnx", name).log


def test_a_file_that_is_no_video_is_named_with_the_cause(hall):
    ffmpeg("-i", hall.folder / "hall.mp4", "-codec", "copy", hall.folder / "unfinished.mp4")
    unfinished = hall.folder / "unfinished.mp4"
    unfinished.write_bytes(unfinished.read_bytes()[:50_000])
    (hall.folder / "list.mp4").write_text("ffconcat version 1.0\nfile hall.mp4\n")
    refused = hall.run("predict", "finder.onnx", "unfinished.mp4", "list.mp4", status=1)
    assert "unfinished.mp4 is no readable video: it has no index" in refused.log
    assert "list.mp4 is no readable video" in refused.log
    assert rows_of(refused) == []


@pytest.mark.parametrize("form", FORMATS)
def test_proposed_boxes_read_back_as_predicted_and_never_judge_a_model(hall, form):
    chosen = rows_of(
        hall.run("label", "finder.onnx", "hall.mkv", "--count=12", "--format", form, "--out", form)
    )
    splits = frames_by_split(hall, form)
    assert (len(splits["train"]), splits["validation"], splits["test"]) == (12, [], [])
    predicted = rows_of(hall.run("predict", "finder.onnx", "hall.mkv"))
    for row, frame in zip(chosen, splits["train"], strict=True):
        assert row["file"] == f"{form}/{frame['file']}"
        expected = [one for one in predicted if one["frame"] == row["frame"]]
        for box, one in zip(frame["boxes"], expected, strict=True):
            assert box["class"] == one["class"]
            for key in ("x", "y", "width", "height"):
                assert box[key] == pytest.approx(float(one[key]), abs=0.02)
    assert "model-labelled" in hall.run("evaluate", "finder.onnx", form, status=1).log
    assert "model-labelled" in hall.run("search", form, "--out=never", status=1).log
    assert "empty folder" in hall.run("label", "study", "hall.mkv", "--out", form, status=2).log

    shutil.copytree(hall.folder / form, hall.folder / f"{form}-checked")
    if form != "label-studio":
        (hall.folder / f"{form}-checked/MODEL-LABELLED.txt").unlink()
        assert frames_by_split(hall, f"{form}-checked")["validation"]


def test_the_tasks_that_nobody_has_touched_in_label_studio_stay_in_training(hall):
    hall.run("label", "study", "hall.mkv", "--count=30", "--format=label-studio", "--out=studio")
    tasks = json.loads((hall.folder / "studio/tasks.json").read_text())
    configuration = ElementTree.parse(hall.folder / "studio/labelling-config.xml")
    assert [label.get("value") for label in configuration.iter("Label")] == CLASSES
    for number, task in enumerate(tasks):
        task["annotations"] = [{"result": task["predictions"][0]["result"]}] if number >= 10 else []
    (hall.folder / "studio/export.json").write_text(json.dumps(tasks))
    untouched = {task["data"]["image"].partition("?d=")[2] for task in tasks[:10]}
    splits = frames_by_split(hall, "studio")
    assert untouched < {frame["file"] for frame in splits["train"]}
    assert sum(map(len, splits.values())) == 30
    assert splits["validation"]


def test_label_takes_each_scene_of_a_video_that_mostly_stands_still(hall):
    scenes = hall.frames[:6]
    film([scenes[0]] * 40 + scenes[1:] + [scenes[0]] * 15, hall.folder / "still.mkv", WITHOUT_LOSS)
    chosen = rows_of(hall.run("label", "study", "still.mkv", "--count=6", "--out=scenes"))
    assert {40, 41, 42, 43, 44} < {int(row["frame"]) for row in chosen}


def check_in_cvat(hall, archive, chosen, folder):
    """Does what a person would: imports the zip, corrects the boxes, and exports them."""
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(
            folder, [name for name in packed.namelist() if name.startswith("images/")]
        )
        root = ElementTree.fromstring(packed.read("annotations.xml"))
    assert [name.text for name in root.findall("meta/task/labels/label/name")] == CLASSES
    for image, row in zip(root.iter("image"), chosen, strict=True):
        assert (folder / "images" / image.get("name")).is_file()
        image[:] = []
        for label, x, y, width, height in true_boxes(hall.frames[int(row["frame"])]):
            edges = [
                320 * (x - width / 2),
                240 * (y - height / 2),
                320 * (x + width / 2),
                240 * (y + height / 2),
            ]
            corners = dict(zip(["xtl", "ytl", "xbr", "ybr"], map(str, edges), strict=True))
            ElementTree.SubElement(image, "box", corners, label=CLASSES[label])
    (folder / "annotations.xml").write_bytes(ElementTree.tostring(root))


def test_a_morning_at_a_competition(hall):
    chosen = rows_of(
        hall.run("label", "study", "hall.mkv", "--count=30", "--format=cvat", "--out=to-check")
    )
    check_in_cvat(hall, hall.folder / "to-check/for-cvat.zip", chosen, hall.folder / "checked")

    search = ["search", "checked", "--from=study", "--keep-data", "--out=study2", "--json"]
    running = hall.start(*search, "--unlabelled=hall.mkv", "--max-widening=1")
    client = running.dashboard()

    def taught_frames():
        rows = client.get("/v1/individuals?limit=1000")["individuals"]
        metrics = [client.get(f"/v1/individuals/{row['id']}")["metrics"] for row in rows]
        return max((one.get("taught_frames", 0) for one in metrics), default=0)

    assert until(taught_frames, 300) == 30
    assert "30 of the 60 unlabelled frames" in running.log
    running.kill()
    assert "other unlabelled data" in hall.run(*search, "--unlabelled=hall.mp4", status=2).log
    beside = hall.start(*search, "--unlabelled=hall.mkv", "--minutes=0.01").result()[
        "beside_earlier"
    ]
    assert beside["difference"] == pytest.approx(
        beside["second"]["map50"] - beside["first"]["map50"]
    )
    assert (
        "Beside the model that it started from" in hall.run("export", "study2", "better.onnx").out
    )

    compared = hall.start("compare", "study", "study2", "checked", "--json").result()
    assert compared["second"] == hall.start("evaluate", "better.onnx", "checked", "--json").result()
    assert compared["first"]["images"] == compared["second"]["images"] < 30
    assert compared["low"] <= compared["difference"] <= compared["high"]


def write_true_finds(hall, folder, with_images=False):
    """As a perfect YOLO would, in files named after the frames of the video, or the images."""
    folder.mkdir()
    for number, image in enumerate(hall.frames):
        lines = [" ".join(map(str, box)) + " 0.9\n" for box in true_boxes(image)]
        name = image.stem if with_images else f"hall_{number + 1}"
        (folder / f"{name}.txt").write_text("".join(lines))


def test_another_detectors_boxes_teach_from_the_first_training_on(hall):
    write_true_finds(hall, hall.folder / "predicted")
    shutil.copy(hall.folder / "hall.mp4", hall.folder / "predicted")
    flags = ["--from=study", "--unlabelled=predicted", "--evaluations=1", "--out=by-yolo", "--json"]
    search = hall.start("search", *flags)
    assert search.result()["best"]["metrics"]["taught_frames"] == 60
    assert "the detector that wrote the files" in search.log
    assert search.result()["beside_earlier"]["first"]["map50"] == pytest.approx(
        hall.start("evaluate", "finder.onnx", "home", "--json").result()["map50"], abs=0.002
    )


def test_boxes_score_as_their_model_does_in_every_form(hall):
    own = hall.start("evaluate", "finder.onnx", "truth", "--split=all", "--json").result()
    assert sum(one["images"] for one in own["recordings"].values()) == 60
    predicted = hall.run("predict", "finder.onnx", "truth/images", "--threshold=0")
    (hall.folder / "boxes.csv").write_text(predicted.out)
    (hall.folder / "boxes").mkdir()
    results = []
    for row in rows_of(predicted):
        x, y, width, height = (float(row[key]) for key in ("x", "y", "width", "height"))
        stem, label = row["file"][-10:-4], CLASSES.index(row["class"])
        box = [x - width / 2, y - height / 2, width, height]
        results.append(
            {
                "image_id": int(stem),
                "category_id": label + 1,
                "bbox": box,
                "score": float(row["score"]),
            }
        )
        with (hall.folder / f"boxes/{stem}.txt").open("a") as file:
            print(label, x / 320, y / 240, width / 320, height / 240, row["score"], file=file)
    (hall.folder / "boxes.json").write_text(json.dumps(results))
    for boxes in ("boxes.csv", "boxes.json", "boxes"):
        scored = hall.start("evaluate", boxes, "truth", "--split=all", "--json").result()
        assert scored["map50"] == pytest.approx(own["map50"], abs=0.002)
    assert "confidence" in hall.run("evaluate", "truth/labels", "truth", status=1).log


def test_compare_names_a_winner_only_where_there_is_one(hall):
    write_true_finds(hall, hall.folder / "perfect", with_images=True)
    both = ["truth", "--split=all"]
    assert "The better model is perfect." in hall.run("compare", "perfect", "study", *both).out
    assert "cannot tell" in hall.run("compare", "study", "finder.onnx", *both).out
    result = hall.start("compare", "finder.onnx", "perfect", *both, "--json").result()
    assert result["second"]["map50"] == 1
    assert 0 < result["low"] < result["differences"]["map50"]["difference"] < result["high"]
    assert set(result["differences"]) == {"map50", *(f"ap50_{name}" for name in CLASSES)}


def test_the_labels_that_are_wrong_lead_the_list_of_suspects(hall):
    write_true_finds(hall, hall.folder / "all-seeing", with_images=True)
    shutil.copytree(hall.folder / "truth", hall.folder / "sloppy")
    alone = [image for image in hall.frames if true_boxes(image)][:3]
    for image, fault in zip(alone, ["missing", "misplaced", "wrong_class"], strict=True):
        (label, x, y, width, height), *others = true_boxes(image)
        if fault == "misplaced":
            others.append((label, x + 0.8 * width * (1 if x < 0.5 else -1), y, width, height))
        if fault == "wrong_class":
            others.append(((label + 1) % 3, x, y, width, height))
        labels = hall.folder / "sloppy/labels" / image.parent.name / f"{image.stem}.txt"
        labels.write_text("".join(" ".join(map(str, box)) + "\n" for box in others))
    hall.run("evaluate", "all-seeing", "sloppy", "--split=all", "--mistakes=wrong")
    rows = csv.DictReader((hall.folder / "wrong/suspect-labels.csv").read_text().splitlines())
    assert sorted((row["file"][-10:], row["fault"]) for row in rows) == [
        (alone[0].name, "missing"),
        (alone[1].name, "misplaced"),
        (alone[2].name, "wrong_class"),
    ]
    assert len(list((hall.folder / "wrong/suspect-labels").iterdir())) == 3


def test_a_lab_turns_an_uploaded_video_into_proposals(hall):
    shutil.copytree(hall.folder / "study", hall.folder / "lab/home")
    server = hall.start("serve", "lab", "--port=0", "--workers=0")
    client = server.dashboard()
    video = client.ok("POST", "/v1/uploads?file=hall.mp4", (hall.folder / "hall.mp4").read_bytes())
    answer = client.call("POST", "/v1/studies/home/proposals", {"data": video["data"], "count": 5})
    with zipfile.ZipFile(io.BytesIO(answer.body)) as packed:
        images = [name for name in packed.namelist() if name.startswith("images/")]
        assert set(packed.namelist()) - set(images) == {"annotations.xml", "MODEL-LABELLED.txt"}
        assert [Image.open(packed.open(name)).size for name in images] == [(320, 240)] * 5
    broken = client.ok("POST", "/v1/uploads?file=broken.mp4", b"no video")
    refusal = client.call("POST", "/v1/studies/home/proposals", {"data": broken["data"]})
    assert refusal.status == 400
    assert "no readable video" in refusal.json["detail"]
    assert str(hall.folder) not in refusal.json["detail"]
