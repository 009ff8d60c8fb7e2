"""Frames as people have them: in other tools' formats, turned, renamed, damaged and packed."""

import io
import json
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image

SPLITS = ("train", "validation", "test")


@pytest.fixture
def samples(real):
    return real("samples/hard-frames.tar.gz") / "reading"


def audit(lab, data, problem="frame_detector"):
    return lab.run("data", data, "--json", f"--problem={problem}").result()


def frames_in(result):
    return {
        frame["file"]: frame | {"split": split}
        for split in SPLITS
        for frame in result["splits"][split]["frames"]
    }


def boxes_in(result):
    return sorted(
        (file.split("/")[-1][:-4], box["class"])
        + tuple(round(box[key], 3) for key in ("x", "y", "width", "height"))
        for file, frame in frames_in(result).items()
        for box in frame["boxes"]
    )


def test_every_tools_export_gives_the_same_boxes_by_its_folder_or_its_file(lab, samples):
    expected = boxes_in(audit(lab, samples / "voc_with_previews"))
    assert len(expected) == 120
    for name in ("labelme", "label_studio", "csv_boxes"):
        result = audit(lab, samples / name)
        assert boxes_in(result) == expected, name
        assert result["left_out"] == result["warnings"] == [], name
    for name in ("label_studio/project-1.json", "csv_boxes/_annotations.csv"):
        assert boxes_in(audit(lab, samples / name)) == expected, name


def test_one_box_that_fits_only_upright_decides_for_all_turned_photos_of_its_file(lab, samples):
    shutil.copytree(samples / "turned_photos/images", lab.folder / "set/images")
    coco = json.loads((samples / "turned_photos/result.json").read_text())
    drawn = [(one["bbox"][0] + 20, one["bbox"][1] + 20) for one in coco["annotations"]]
    without_that_box = coco | {"annotations": coco["annotations"][:2]}
    for labels in (coco | {"info": {}}, without_that_box):
        (lab.folder / "set/result.json").write_text(json.dumps(labels))
        read = [box[2:4] for box in boxes_in(audit(lab, "set"))]
        assert read == drawn[: len(labels["annotations"])]


def test_a_circle_has_one_box_however_it_is_turned(lab, samples):
    assert {box[4:] for box in boxes_in(audit(lab, samples / "turned_ellipses"))} == {(40, 40)}


def test_matches_stay_whole_under_random_prefixes_and_given_splits_that_leak_are_named(
    lab, samples
):
    result = audit(lab, samples / "prefixed_names")
    placed = {(file.split("-")[1][:6], one["split"]) for file, one in frames_in(result).items()}
    assert len(placed) == 6
    assert {split for _, split in placed} == set(SPLITS)
    assert result["warnings"] == []
    lab.run("data", samples / "prefixed_names", "--problem=ball_detector", "--splits=splits.csv")
    rows = [row.split(",") for row in (lab.folder / "splits.csv").read_text().splitlines()[1:]]
    assert len({(row[0].split("-")[1][:6], row[-2]) for row in rows if row[-2]}) == 6
    out = lab.run("data", samples / "leaking_splits", "--problem=frame_detector").out
    assert "47 of 47 held-out frames (100%) have a near copy in the training split" in out


def test_class_folders_are_split_by_their_pictures_and_lose_only_a_damaged_one(lab):
    random = np.random.default_rng(1)
    for scene in range(20):
        picture = random.integers(20, 230, (8, 8)).repeat(4, 0).repeat(4, 1)
        (folder := lab.folder / f"set/class{scene % 2}").mkdir(parents=True, exist_ok=True)
        for _ in range(5):
            noisy = picture + random.integers(-9, 9, picture.shape)
            file = folder / f"{random.integers(1 << 40):010x}-{scene}.jpg"
            Image.fromarray(noisy.astype("u1")).save(file)
    file.write_bytes(file.read_bytes()[:-100])
    out = lab.run("data", "set", "--problem=image_classifier", "--splits=splits.csv").out
    assert f"Left out class1/{file.name}: it is no readable image" in out
    rows = [row.split(",") for row in (lab.folder / "splits.csv").read_text().splitlines()[1:-1]]
    assert len(rows) == 99
    assert len({(name.split("-")[1], split) for name, split, _ in rows}) == 20


def zip_without_utf8_mark(files, encoding):
    """As Windows and macOS write them. Python marks every name that is no ASCII."""
    stand_ins = {"#" * len(name.encode(encoding)): name for name in files if not name.isascii()}
    names = {name: stand_in for stand_in, name in stand_ins.items()}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(names.get(name, name), content)
    body = packed.getvalue()
    for stand_in, name in stand_ins.items():
        body = body.replace(stand_in.encode(), name.encode(encoding))
    return body


def test_an_upload_from_macos_fits_its_labels_and_one_that_is_unreadable_says_how_to_repack(lab):
    api = lab.start("serve", "lab", "--port=0", env={"BROOD_TOKEN": "secret"}).dashboard("secret")
    Image.new("L", (40, 40)).save(picture := io.BytesIO(), "PNG")
    labels = "filename,class,xmin,ymin,xmax,ymax\nb\u00e4lle.png,ball,1,1,9,9\n"
    files = {"ba\u0308lle.png": picture.getvalue(), "boxes.csv": labels}
    upload = api.ok("POST", "/v1/uploads?file=a.zip", zip_without_utf8_mark(files, "utf-8"))
    result = api.ok("POST", "/v1/audits", {"data": upload["data"], "problem": "frame_detector"})
    assert "train: 1 frames of 40x40; 0 without a box" in result["text"]

    deflate64 = bytearray(zip_without_utf8_mark({"a": "text"}, "ascii"))
    deflate64[8] = deflate64[deflate64.index(b"PK\1\2") + 10] = 9
    with tarfile.open(fileobj=(tarred := io.BytesIO()), mode="w") as archive:
        for name in "ab":
            entry = tarfile.TarInfo(name)
            entry.size = 4
            archive.addfile(entry, io.BytesIO(b"text"))
    api.ok("POST", "/v1/uploads?file=a.tar", tarred.getvalue())
    whole = zip_without_utf8_mark({"a": "text", "b": "text"}, "ascii")
    for body, causes in [
        (zip_without_utf8_mark({"b\u00e4lle.png": ""}, "cp850"), ("no UTF-8", "lle.png", "7-Zip")),
        (bytes(deflate64), ("Deflate64", "7-Zip")),
        (tarred.getvalue()[:1024], ("cut short",)),
        (whole[: whole.index(b"PK\3\4", 1)], ("no whole zip",)),
    ]:
        answer = api.call("POST", "/v1/uploads?file=a.zip", body)
        assert answer.status == 400
        assert all(cause in answer.json["detail"] for cause in causes), answer.body
