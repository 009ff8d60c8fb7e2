"""Exported C, from the command to the program that uses it, and timing it on a robot."""

import csv
import ctypes
import json
import os
import re
import shutil
import statistics
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.system.c_programs import (
    ARM_GCC,
    CLANG,
    GCC,
    GRAY,
    NV12,
    NV12_LIMITED,
    QEMU,
    RGB,
    RGB565,
    RGB565_SWAPPED,
    STRICT,
    YUYV,
    YUYV_LIMITED,
    CModel,
    as_yuv,
)
from tests.system.harness import ROOT, Lab, until

pytestmark = pytest.mark.xdist_group("c")
CLASSES = ["ball", 'r*/o"b\\ot??/', "Torpföstchen /*"]
MEASURES = ["x", "y", "width", "height"]


@pytest.fixture(scope="module")
def finder(tmp_path_factory):
    """A lab with a detector of colour frames as finder.c, and one of gray frames as gray.c."""
    with Lab(tmp_path_factory.mktemp("finder")) as lab:
        lab.run("render", "frames", "--problem=frame_detector", "--frames=60")
        [config] = (lab.folder / "frames").glob("*.yaml")
        config.write_text(
            config.read_text().partition("names:")[0] + f"names: {json.dumps(CLASSES)}"
        )
        flags = ["--problem=frame_detector", "--max-macs=1000000", "--evaluations=1", "--seed=1"]
        genome = lab.start("search", "frames", *flags, "--out=s", "--json").result()["best"][
            "genome"
        ]
        lab.report = lab.run("export", "s", "finder.c").out
        lab.run("export", "s", "finder.onnx")
        genome["frames"]["gray"] = True
        (lab.folder / "gray.json").write_text(json.dumps(genome))
        for file in ("gray.c", "gray.onnx"):
            lab.run("train", "gray.json", "frames", "--epochs=3", "--out", file)
        lab.models = {name: CModel(lab.folder / f"{name}.c") for name in ("finder", "gray")}
        # So short a training finds nothing in some frames.
        rows = csv.DictReader(lab.run("predict", "finder.onnx", "frames/images").out.splitlines())
        lab.frame = Image.open(lab.folder / statistics.mode(row["file"] for row in rows))
        yield lab


def predicted(lab, model, picture, *flags):
    picture.save(lab.folder / "frame.png")
    return list(csv.DictReader(lab.run("predict", model, "frame.png", *flags).out.splitlines()))


def assert_same_boxes(boxes, rows, pixels, score):
    assert len(boxes) == len(rows) > 0
    for row in rows[:20]:
        own = boxes[boxes["label"] == CLASSES.index(row["class"])]
        distances = sum(abs(own[key] - float(row[key])) for key in MEASURES)
        assert distances.min() < pixels
        assert own["score"][distances.argmin()] == pytest.approx(float(row["score"]), abs=score)
    assert list(boxes["score"]) == sorted(boxes["score"], reverse=True)


def with_longer_rows(pixels):
    return np.pad(pixels, [(0, 0), (0, 5), (0, 0)], constant_values=77)[:, :-5]


@pytest.mark.parametrize("name", ["finder", "gray"])
@pytest.mark.parametrize("size", [(320, 240), (1283, 517), (41, 50)])
@pytest.mark.parametrize(("mode", "format"), [("RGB", RGB), ("L", GRAY)])
def test_detect_finds_what_predict_does_in_a_frame_of_any_size(finder, name, size, mode, format):
    picture = finder.frame.resize(size).convert(mode)
    pixels = with_longer_rows(np.atleast_3d(picture))
    boxes = finder.models[name].detect(pixels, format, thresholds=[0, 0, 0])
    rows = predicted(finder, f"{name}.onnx", picture, "--threshold=0")
    assert_same_boxes(boxes[:10], rows[:10], pixels=size[0] / 1000, score=2e-3)
    assert len(boxes) == pytest.approx(len(rows), abs=2)


@pytest.mark.parametrize(("name", "mode"), [("finder", "RGB"), ("gray", "L")])
def test_yuyv_gives_the_boxes_of_the_same_picture(finder, name, mode):
    ycbcr = np.array(finder.frame.resize((640, 480)).convert("YCbCr"))
    ycbcr[:, 1::2, 1:] = ycbcr[:, ::2, 1:]
    yuyv = ycbcr[:, :, :2].copy()
    yuyv[:, 1::2, 1] = ycbcr[:, 1::2, 2]
    picture = Image.frombytes("YCbCr", (640, 480), ycbcr.tobytes()).convert(mode)
    boxes = finder.models[name].detect(with_longer_rows(yuyv), YUYV, [0, 0, 0], capacity=2)
    rows = predicted(finder, f"{name}.onnx", picture, "--threshold=0")
    assert_same_boxes(boxes, rows[:2], pixels=2, score=0.02)


@pytest.mark.parametrize("format", [YUYV, YUYV_LIMITED, NV12, NV12_LIMITED])
def test_a_yuv_buffer_gives_exactly_the_boxes_of_its_picture(finder, format):
    buffer, picture = as_yuv(np.array(finder.frame.resize((322, 240))), format)
    model = finder.models["finder"]
    boxes = model.detect(with_longer_rows(buffer), format, [0, 0, 0])
    assert boxes.tolist() == model.detect(picture, RGB, [0, 0, 0]).tolist() != []
    assert model.detect(buffer[:, :-1], format) is None


@pytest.mark.parametrize("name", ["finder", "gray"])
@pytest.mark.parametrize(("format", "order"), [(RGB565, "<u2"), (RGB565_SWAPPED, ">u2")])
def test_rgb565_gives_exactly_the_boxes_of_its_picture(finder, name, format, order):
    bits = np.array([5, 6, 5])
    levels = np.array(finder.frame) >> (8 - bits)
    buffer = (levels << [11, 5, 0]).sum(axis=2, keepdims=True).astype(order).view(np.uint8)
    picture = (levels << (8 - bits) | levels >> (2 * bits - 8)).astype(np.uint8)
    boxes = finder.models[name].detect(with_longer_rows(buffer), format, [0, 0, 0])
    assert boxes.tolist() == finder.models[name].detect(picture, RGB, [0, 0, 0]).tolist() != []


def test_detect_runs_again_if_its_list_of_peaks_is_too_short(finder, tmp_path):
    """All boxes are made as large as the frame, so the surest of each class hides the rest."""
    source = (
        (finder.folder / "finder.c").read_text().replace("= EXPONENTIAL(", "= 1e4f + EXPONENTIAL(")
    )
    found = []
    for name, text in [
        ("long", source),
        ("short", re.sub("LISTED_BOXES = [^}]*", "LISTED_BOXES = 4", source)),
    ]:
        (tmp_path / name).mkdir()
        shutil.copy(finder.folder / "finder.h", tmp_path / name)
        (tmp_path / name / "finder.c").write_text(text)
        model = CModel(tmp_path / name / "finder.c", ["-O0", "-DBROOD_PLAIN_C"])
        found.append(model.detect(np.array(finder.frame), RGB, [0, 0, 0]).tolist())
    assert found[0] == found[1]
    assert len(found[0]) == 3


def test_detect_keeps_to_its_thresholds_and_capacity_and_refuses_what_is_no_frame(finder):
    model, pixels = finder.models["finder"], np.array(finder.frame)
    rows = predicted(finder, "finder.onnx", finder.frame)
    assert_same_boxes(model.detect(pixels, RGB), rows, pixels=0.3, score=2e-3)
    assert [len(model.detect(pixels, RGB, capacity=n)) for n in (0, 1)] == [0, 1]
    assert model.detect(pixels[:1, :1], RGB) is not None
    assert model.detect(pixels[:0], RGB) is None
    assert model.detect(pixels, 3) is None
    assert model.detect(pixels[:, :5], YUYV) is None
    assert model.detect(np.array(finder.frame.convert("L")), RGB) is None


def test_names_stay_text_and_the_report_gives_the_memory(finder):
    model = finder.models["finder"]
    length = max(len(name.encode()) for name in CLASSES) + 1
    names = (ctypes.c_char * length * 3).in_dll(model.library, "finder_classes")
    assert [name.value.decode() for name in names] == CLASSES
    assert '0: "ball", with a threshold of 0.' in model.header
    assert "a box's centre and size as fractions" in model.header
    assert f"bytes of weights, and needs {model['SCRATCH_BYTES']} bytes of scratch" in finder.report


def test_a_source_refuses_the_header_of_another_model(finder, tmp_path):
    def errors():
        command = [GCC, *STRICT, "-fsyntax-only", tmp_path / "finder.c"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stderr

    shutil.copy(finder.folder / "finder.c", tmp_path)
    assert errors() == ""
    other = finder.models["gray"].header.replace("GRAY_", "FINDER_").replace("gray_", "finder_")
    (tmp_path / "finder.h").write_text(other)
    assert "The header is of another model" in errors()


def test_it_needs_only_maths_and_has_nothing_writable(finder):
    finder.run("export", "s", '2 "cams"\\.c')
    [source] = finder.folder.glob("2*.c")
    subprocess.run([GCC, *STRICT, "-O2", "-c", source, "-o", finder.folder / "o.o"], check=True)
    listing = subprocess.check_output([str(GCC) + "-nm", finder.folder / "o.o"], text=True)
    symbols = [line.split()[-2:] for line in listing.splitlines()]
    assert {kind for kind, _ in symbols} <= set("TtRrU")
    assert all(name.startswith("model_2_cams_") for kind, name in symbols if kind in "TR")
    needed = {name for kind, name in symbols if kind == "U"}
    assert needed <= {"expf", "fmaxf", "fminf", "memcpy", "memmove", "memset"}


DRIVER = """
#include <stdio.h>
#include <stdlib.h>
#include "finder.h"
#include "gray.h"
#define DETECT(model, MODEL) { \\
    const model##_frame frame = {pixels, width, height, width * bytes[format], format}; \\
    const float thresholds[] = {0, 0, 0}; \\
    model##_box box; \\
    void* scratch = malloc(MODEL##_SCRATCH_BYTES); \\
    if (model##_detect_above(&frame, thresholds, &box, 1, scratch)) printf("%f ", box.score); \\
    free(scratch); }
int main(void) {
  const int bytes[] = {3, 1, 2};
  for (int format = 0; format < 3; ++format) {
    for (int width = 2, height = 1; width < 600; width = 16 * width + 2, height *= 19) {
      uint8_t* pixels = (uint8_t*)malloc(width * height * bytes[format]);
      for (int i = 0; i < width * height * bytes[format]; ++i) pixels[i] = (uint8_t)(i / 41 * 7);
      DETECT(finder, FINDER) DETECT(gray, GRAY)
      free(pixels);
    }
  }
}
"""


def test_two_detectors_link_into_one_program_that_is_clean_and_alike_on_arm(finder):
    (finder.folder / "main.c").write_text(DRIVER)

    def scores(*compile, launcher=()):
        files = ["main.c", "finder.c", "gray.c", "-lm", "-o", "both"]
        subprocess.run([*compile, *STRICT, *files], cwd=finder.folder, check=True)
        return np.array(subprocess.check_output([*launcher, finder.folder / "both"]).split(), float)

    checked = scores(GCC, "-std=c99", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    assert len(checked) == 18
    assert scores(CLANG, "-x", "c++", "-std=c++11", "-O1") == pytest.approx(checked, abs=2e-3)
    on_arm = scores(ARM_GCC, "-std=c99", "-O2", "-static", launcher=[QEMU])
    assert on_arm == pytest.approx(checked, abs=2e-3)


def test_the_example_builds_and_finds_balls(finder):
    build, prefix = finder.folder / "example", ROOT / ".conda/brood"
    options = [f"-DMODEL={finder.folder}/finder.c", f"-DCMAKE_C_COMPILER={GCC}", "-GNinja"]
    configure = ["-S", ROOT / "examples/find-balls", "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}"]
    subprocess.run(["cmake", *configure, *options], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    rows = csv.DictReader(
        finder.run("predict", "finder.onnx", "frames/images/test").out.splitlines()
    )
    ball = max((row for row in rows if row["class"] == "ball"), key=lambda row: float(row["score"]))
    Image.open(finder.folder / ball["file"]).save(finder.folder / "ball.png")
    printed = subprocess.check_output([build / "find-balls", finder.folder / "ball.png"], text=True)
    centre = map(float, re.search(r"^ball \S+ at (\S+), (\S+),", printed, re.M).groups())
    assert list(centre) == pytest.approx([float(ball["x"]), float(ball["y"])], abs=0.2)


@pytest.mark.parametrize(("study", "column"), [("classifier", "score"), ("digits", "probability")])
def test_a_released_image_model_gives_what_it_did(lab, real, study, column):
    release = real("released/e15424c.tar.gz")
    lab.run("export", shutil.copytree(release / "studies" / study, lab.folder / "s"), "old.c")
    model = CModel(lab.folder / "old.c")
    files = lab.run("predict", release / f"models/{study}.onnx", release / "sources/patches").out
    rows = list(csv.DictReader(files.splitlines()))
    outputs = [model.run(Image.open(row["file"])).max() for row in rows]
    assert outputs == pytest.approx([float(row[column]) for row in rows], abs=1e-4)
    assert 0 < model["THRESHOLD"] < 1 if study == "classifier" else model["CLASSES"] == 2


STEPS_IN_ONNX_RUNTIME = """
import json, sys, onnxruntime
session = onnxruntime.InferenceSession("step.onnx")
names = [port.name for port in session.get_inputs()]
states = [[[0] * port.shape[1]] for port in session.get_inputs()[1:]]
for row in json.loads(sys.argv[1]):
    outputs, *states = session.run(None, dict(zip(names, [[row], *states])))
    print(*outputs[0])
"""


@pytest.mark.parametrize("study", ["series", "poles-esp", "poles-sane", "prey"])
def test_forecasters_and_controllers_step_as_their_onnx_files_do(lab, real, study):
    shutil.copytree(real("released/e15424c.tar.gz") / "studies" / study, lab.folder / "s")
    for file in ("step.c", "step.onnx"):
        lab.run("export", "s", file)
    model = CModel(lab.folder / "step.c")
    rows = np.random.default_rng(1).uniform(0, 1, (5, model["INPUTS"])).astype(np.float32)
    state = np.zeros(model["STATE"], np.float32)
    outputs = [model.step(row, state) for row in rows]

    reference = [
        ROOT / ".conda/c/bin/python",
        "-c",
        STEPS_IN_ONNX_RUNTIME,
        json.dumps(rows.tolist()),
    ]
    expected = np.array(subprocess.check_output(reference, cwd=lab.folder).split(), float)
    assert np.ravel(outputs) == pytest.approx(expected, rel=1e-4, abs=1e-4)


def robot_worker(lab, router, ssh):
    """Its ssh is a script, which runs the remote command on this machine."""
    (lab.folder / "ssh").write_text(f"#!/bin/sh\nshift 5\n{ssh}\n")
    (lab.folder / "ssh").chmod(0o755)
    return lab.start(
        "worker",
        router.url,
        "latency:arm",
        f"--compile-c={ARM_GCC} -std=c99 -O2 -static {{source}} -lm -o {{program}}",
        f"--run-c={ROOT}/examples/run-on-robot.sh nao@robot {{program}}",
        env={"PATH": f"{lab.folder}:{os.environ['PATH']}"},
    )


# The robot cannot be this machine's kernel, so QEMU goes before the command's last word.
EMULATING = f"""echo Welcome; exec sh -c "${{1%'"$file"'}} {QEMU} \\"\\$file\\"" """


def timed_best(lab, router, patches, limit):
    flags = ["--timed-on=arm", "--max-latency", limit, "--max-macs=200000", "--seed=1"]
    run = ["--evaluations=1", "--port=0", "--json", f"--out={limit}"]
    return lab.start("producer", router.url, patches, *flags, *run).result()["best"]["metrics"]


def test_a_search_times_its_candidates_on_an_emulated_robot(lab, router, patches):
    robot_worker(lab, router, EMULATING)
    lab.worker(router)
    assert 0 < timed_best(lab, router, patches, 10_000)["latency_ms"] < 10_000


def test_a_search_narrows_candidates_by_what_the_robot_measures(lab, router, patches):
    """A real clock varies with the machine's load, so this robot reports the source's size."""
    (lab.folder / "robot.sh").write_text('echo latency_ms $(($(wc -c <"$1") / 100))')
    commands = ["--compile-c=cp {source} {program}", "--run-c=sh robot.sh {program}"]
    lab.start("worker", router.url, "latency:arm", *commands)
    lab.worker(router)
    free = timed_best(lab, router, patches, 100_000)
    limit = free["latency_ms"] * 0.8
    limited = timed_best(lab, router, patches, limit)
    assert limited["latency_ms"] <= limit
    assert limited["macs"] < free["macs"]


def test_a_worker_takes_no_timing_while_its_robot_is_away(lab, router):
    robot_worker(lab, router, "echo 'ssh: No route to host' >&2; exit 255")
    [worker] = until(lambda: router.get("/v1/workers")["workers"])
    assert "No route to host" in json.dumps(worker)
    assert (worker["types"], worker["slots"]) == ([], 1)


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["--compile-c=true {source} {program}", "--run-c={program}"], "the type latency:NAME"),
        (["latency:a", "--compile-c=true {source}", "--run-c={program}"], "must name {program}"),
        (["latency:a", "--compile-c=nocc {source} {program}", "--run-c={program}"], "nocc is no"),
        (["latency:a", "--run-c={program}"], "requires --compile-c"),
    ],
)
def test_unfit_commands_are_refused_at_once(lab, router, words, error):
    assert error in lab.run("worker", router.url, *words, status=2).log
