"""Int8 and the limits on memory, from the search to TFLite, OpenCV and a Cortex-M7."""

import csv
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.system.c_programs import (
    GCC,
    RGB,
    STRICT,
    YUYV_LIMITED,
    CModel,
    as_yuv,
    detect_on_cortex_m7,
)
from tests.system.harness import ROOT, Lab

pytestmark = pytest.mark.xdist_group("int8")
RAM, FLASH = 20_000, 24_000
MEASURES = ["score", "x", "y", "width", "height"]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A lab with a study in int8, whose model is finder.* in int8 and floats.* in floats."""
    with Lab(tmp_path_factory.mktemp("int8")) as lab:
        lab.run("render", "frames", "--problem=frame_detector", "--frames=60")
        limits = ["--int8", "--max-ram=20k", "--max-flash=0.024M", "--max-macs=1000000"]
        search = lab.start(
            "search", "frames", *limits, "--evaluations=1", "--seed=1", "--out=s", "--json"
        )
        lab.best = search.result()["best"]
        lab.reports = {}
        for extension in ("c", "onnx", "tflite"):
            lab.reports[extension] = lab.run("export", "s", f"finder.{extension}", "--int8").out
            lab.float_report = lab.run("export", "s", f"floats.{extension}").out
        lab.model = CModel(lab.folder / "finder.c", ["-O2", "-march=native"])
        # The frame of the surest find, at the model's size, so that nobody has to scale it.
        size = lab.model["WIDTH"], lab.model["HEIGHT"]
        (lab.folder / "sized").mkdir()
        for file in (lab.folder / "frames/images").rglob("*.*"):
            Image.open(file).resize(size).save(lab.folder / f"sized/{file.stem}.png")
        rows = rows_in(lab.run("predict", "finder.onnx", "sized").out)
        lab.file = lab.folder / max(rows, key=lambda row: float(row["score"]))["file"]
        lab.pixels = np.array(Image.open(lab.file))
        yield lab


def rows_in(text):
    return list(csv.DictReader(text.splitlines()))


def numbers_of(boxes):
    return np.array([[float(box[key]) for key in MEASURES] for box in boxes])


def predicted(lab, model, pixels, *flags):
    Image.fromarray(pixels).save(lab.folder / "frame.png")
    return numbers_of(rows_in(lab.run("predict", model, "frame.png", *flags).out))


def assert_same_boxes(found, expected, within):
    """Boxes of nearly equal scores may swap, so each is looked for among the others."""
    assert len(found) == len(expected) > 0
    assert np.abs(found[:, None] - expected).max(axis=2).min(axis=0).max() < within


def test_the_model_fits_and_all_say_alike_what_it_takes(small):
    scratch, stack = small.model["SCRATCH_BYTES"], small.model["STACK_BYTES"]
    metrics = small.best["metrics"]
    assert scratch + stack == metrics["ram_bytes"] <= RAM
    weights = metrics["flash_bytes"]
    assert weights <= FLASH
    line = f"{weights} bytes of weights, and needs {scratch} bytes of scratch and up to {stack} of"
    assert all(line in report for report in small.reports.values())
    assert (
        int(re.search(r"(\d+) bytes of its arena", small.reports["tflite"])[1]) > small.pixels.size
    )
    assert "double" not in (small.folder / "finder.c").read_text()

    api, id = small.start("show", "s").dashboard(), small.best["id"]
    files = api.get(f"/v1/individuals/{id}/files")
    assert files["memory"] == {
        "weight_bytes": weights,
        "scratch_bytes": scratch,
        "stack_bytes": stack,
    }
    assert "C in int8" in [download["format_name"] for download in files["downloads"]]
    for query, file in [("", "finder.tflite"), ("&int8=false", "floats.tflite")]:
        download = api.call("GET", f"/v1/individuals/{id}/model?format=tflite{query}")
        assert download.body == (small.folder / file).read_bytes()


def test_the_search_judged_the_integers_and_the_report_gives_both_figures(small):
    floats, int8 = (
        small.start("evaluate", model, "frames", "--split=validation", "--json").result()["map50"]
        for model in ("floats.onnx", "finder.onnx")
    )
    assert small.best["metrics"]["map50"] == pytest.approx(int8, abs=1e-4)
    both = re.search(r"^map50 +(\S+) to (\S+) ", small.reports["onnx"], re.M).groups()
    assert list(map(float, both)) == pytest.approx([floats, int8], abs=1e-3)
    assert "Pass --int8" in small.float_report
    assert "scale the whole frame to" in small.float_report
    thresholds = [
        re.search(r"_thresholds\S* = (.*)", (small.folder / file).read_text())[1]
        for file in ("finder.c", "floats.c")
    ]
    assert thresholds[0] != thresholds[1]


@pytest.mark.parametrize("zoom", [1, 2])
def test_c_finds_the_boxes_of_predict(small, zoom):
    pixels = small.pixels.repeat(zoom, 0).repeat(zoom, 1)
    boxes = small.model.detect(pixels, RGB, thresholds=[0, 0, 0])
    assert_same_boxes(
        numbers_of(boxes), predicted(small, "finder.onnx", pixels, "--threshold=0"), 2e-3
    )
    assert_same_boxes(
        numbers_of(small.model.detect(pixels, RGB)), predicted(small, "finder.onnx", pixels), 2e-3
    )


@pytest.mark.parametrize("name", ["finder", "floats"])
def test_a_cortex_m7_finds_the_boxes_of_predict_in_the_stated_memory(small, name, tmp_path):
    small.run("export", "s", tmp_path / "finder.c", *(["--int8"] if name == "finder" else []))
    pixels = small.pixels.repeat(2, 0).repeat(2, 1)
    boxes, _ = detect_on_cortex_m7(tmp_path / "finder.c", pixels, RGB, capacity=10)
    expected = predicted(small, f"{name}.onnx", pixels, "--threshold=0")
    assert len(boxes) == 10
    assert np.abs(numbers_of(boxes)[:, None] - expected[:20]).max(axis=2).min(axis=1).max() < 5e-3
    assert boxes["score"] == pytest.approx(expected[:10, 0], abs=1e-4)


def test_the_floats_use_neon_on_32_bit_arm(small):
    flags = ["-O2", "-mcpu=cortex-a9", "-mfpu=neon", "-mfloat-abi=hard", "-S", "-o", "-"]
    (small.folder / "one.c").write_text(
        (small.folder / "floats.c").read_text().partition("\nAPART void step2(")[0]
        + "void (*const kept)(const job*, int) = step1;"
    )
    listing = subprocess.check_output(
        ["arm-none-eabi-gcc", "-w", *flags, small.folder / "one.c"], text=True
    )
    assert re.search(r"vmla\.f32\s+q", listing)


def test_tensorflow_gives_the_outputs_of_the_c(small):
    files = [small.folder / f"{name}.tflite" for name in ("floats", "finder")]
    for file in files:
        file.with_suffix(".json").write_text(json.dumps(small.pixels.tolist()))
    command = [ROOT / ".conda/keras/bin/python", ROOT / "tests/nn/run_tflite.py", *files]
    floats, int8 = json.loads(subprocess.check_output(command))
    assert int8["shape"] == [1, small.model["OUTPUTS"] // 7, 7]
    assert int8["description"]["thresholds"] != floats["description"]["thresholds"]
    expected = CModel(small.folder / "floats.c", ["-O0"]).run(small.pixels)
    for kernels in ("xnnpack", "reference"):
        assert floats[kernels] == pytest.approx(expected, rel=1e-3, abs=1e-4)
        assert np.abs(int8[kernels] - small.model.run(small.pixels)).mean() < 0.005


def test_the_example_for_opencv_finds_the_boxes_of_predict(small):
    report = small.run("export", "s", "first.onnx", "--channels-first").out
    assert f"[batch, 3, {small.model['HEIGHT']}, {small.model['WIDTH']}]" in report
    rows = rows_in(small.run("predict", "first.onnx", "sized").out)
    file = small.folder / max(rows, key=lambda row: float(row["score"]))["file"]
    expected = predicted(small, "floats.onnx", np.array(Image.open(file)))
    assert_same_boxes(predicted(small, "first.onnx", np.array(Image.open(file))), expected, 2e-3)
    example = [ROOT / ".conda/opencv/bin/python", ROOT / "examples/find_boxes.py"]
    printed = subprocess.check_output([*example, small.folder / "first.onnx", file], text=True)
    assert_same_boxes(numbers_of(rows_in(printed)), expected, 0.01)


def test_the_example_in_c_finds_the_boxes_of_predict_in_yuyv(small):
    program = small.folder / "find"
    sources = [ROOT / "examples/find_in_yuyv.c", small.model.file]
    subprocess.run([GCC, *STRICT, "-I", small.folder, *sources, "-o", program], check=True)
    height, width = small.pixels.shape[:2]
    # Its colours are a little off, so it may take another frame to find something.
    for file in [small.file, *sorted((small.folder / "sized").iterdir())]:
        yuyv, picture = as_yuv(np.array(Image.open(file)), YUYV_LIMITED)
        if len(expected := predicted(small, "finder.onnx", picture)):
            break
    printed = subprocess.check_output([program, str(width), str(height)], input=yuyv.tobytes() * 2)
    second = [row for row in rows_in(printed.decode()) if row["frame"] == "1"]
    assert_same_boxes(numbers_of(second), expected, 0.06)


def test_a_patch_classifier_is_judged_in_int8_too(lab, patches):
    flags = ["--int8", "--max-macs=20000", "--max-flash=3k", "--evaluations=1", "--seed=1"]
    metrics = lab.start("search", patches, *flags, "--out=s", "--json").result()["best"]["metrics"]
    assert metrics["flash_bytes"] <= 3000
    lab.run("export", "s", "ball.onnx", "--int8", "--channels-first")
    figures = lab.start("evaluate", "ball.onnx", patches, "--split=validation", "--json").result()
    for name in ("average_precision", "threshold"):
        assert figures[name] == pytest.approx(metrics[name], abs=1e-4)
    assert "as it is in int8" in lab.run("export", "s", "ball.h5", "--int8", status=2).log


@pytest.mark.parametrize(
    ("words", "status", "error"),
    [
        (["export", "s", "m.c", "--channels-first"], 2, "--channels-first is for ONNX"),
        (["export", "s", "m.json", "--int8"], 2, "is a genome"),
        (["train", "finder.onnx", "frames"], 1, "an export without --int8"),
        (["search", "frames", "--max-ram=3k"], 2, "bytes of RAM, but max_ram is 3000"),
        (["search", "frames", "--max-flash=100"], 2, "bytes of weights, but max_flash is 100"),
        (["search", "frames", "--max-ram=64q"], 2, "--max-ram takes bytes"),
        (["search", "frames", "--max-ram=-1k"], 2, "max_ram must be a whole number"),
    ],
)
def test_what_cannot_be_is_refused_with_its_reason(small, words, status, error):
    assert error in small.run(*words, status=status).log


@pytest.mark.parametrize("study", ["classifier", "cascade", "digits"])
def test_a_released_study_exports_in_int8(lab, release, study):
    folder = shutil.copytree(release / "studies" / study, lab.folder / "s")
    assert "from floats to int8" in lab.run("export", folder, "int8.onnx", "--int8").out
    lab.run("export", folder, "floats.onnx")
    floats, int8 = (
        rows_in(lab.run("predict", model, release / "sources/patches").out)
        for model in ("floats.onnx", "int8.onnx")
    )
    column = "probability" if study == "digits" else "score"
    differences = [float(a[column]) - float(b[column]) for a, b in zip(floats, int8, strict=True)]
    assert 0 < np.abs(differences).mean() < 0.02
