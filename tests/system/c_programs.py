"""Builds exported C as a shared library, and calls it. The benchmarks use it too."""

import ctypes
import re
import subprocess

import numpy as np

from tests.system.harness import ROOT

GCC = ROOT / ".conda/brood/bin/x86_64-conda-linux-gnu-gcc"
CLANG = ROOT / ".conda/c/bin/clang-22"
ARM_GCC = ROOT / ".conda/c/bin/aarch64-conda-linux-gnu-gcc"
QEMU = ROOT / ".conda/c/bin/qemu-execve-aarch64"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
RGB, GRAY, YUYV, GRAY16 = range(4)
BOX = np.dtype([("label", "i4")] + [(key, "f4") for key in ("score", "x", "y", "width", "height")])


class Frame(ctypes.Structure):
    _fields_ = (
        ("pixels", ctypes.c_void_p),
        *((key, ctypes.c_int) for key in ("width", "height", "stride", "format")),
    )


class CModel:
    def __init__(self, source, flags=("-O2",)):
        self.file = source.with_suffix(".so")
        command = [GCC, "-std=c99", *STRICT, *flags, "-shared", "-fPIC", source, "-lm"]
        subprocess.run([*command, "-o", self.file], check=True)
        self.library = ctypes.CDLL(self.file)
        self.header = source.with_suffix(".h").read_text()
        self.name = re.search(r"void (\w+)_(run|step)\(", self.header)[1]

    def __getitem__(self, macro):
        value = re.search(rf"#define {self.name.upper()}_{macro} ([-+.\de]+)", self.header)[1]
        return int(value) if value.isdigit() else float(value)

    def call(self, function, *arguments):
        scratch = np.full(self["SCRATCH_BYTES"], 255, np.uint8)
        words = [one.ctypes if isinstance(one, np.ndarray) else one for one in arguments]
        return self.library[f"{self.name}_{function}"](*words, scratch.ctypes)

    def run(self, image):
        outputs = np.empty(self["OUTPUTS"], np.float32)
        self.call("run", np.ascontiguousarray(image, np.uint8), outputs)
        return outputs

    def step(self, inputs, state):
        outputs = np.empty(self["OUTPUTS"], np.float32)
        self.call("step", np.array(inputs, np.float32), state, outputs)
        return outputs

    def detect(self, pixels, format, thresholds=None, capacity=200):
        """`pixels` is [row][column][bytes], and its rows may lie apart. None if it is refused."""
        height, width = pixels.shape[:2]
        frame = ctypes.byref(Frame(pixels.ctypes.data, width, height, pixels.strides[0], format))
        boxes = np.zeros(capacity, BOX)
        if thresholds is None:
            count = self.call("detect", frame, boxes, capacity)
        else:
            count = self.call("detect_above", frame, np.float32(thresholds), boxes, capacity)
        return boxes[:count] if count >= 0 else None
