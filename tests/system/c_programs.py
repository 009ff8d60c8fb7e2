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
CORTEX_M7 = ["arm-none-eabi-gcc", "-mcpu=cortex-m7", "-mfloat-abi=hard", "-mfpu=fpv5-sp-d16"]
RGB, GRAY, YUYV, GRAY16, YUYV_LIMITED, NV12, NV12_LIMITED, RGB565, RGB565_SWAPPED = range(9)
BOX = np.dtype([("label", "i4")] + [(key, "f4") for key in ("score", "x", "y", "width", "height")])


class Frame(ctypes.Structure):
    _fields_ = (
        ("pixels", ctypes.c_void_p),
        *((key, ctypes.c_int) for key in ("width", "height", "stride", "format")),
    )


def macro_in(header, name):
    value = re.search(rf"#define {name} ([-+.\de]+)", header)[1]
    return int(value) if value.isdigit() else float(value)


class CModel:
    def __init__(self, source, flags=("-O2",)):
        self.file = source.with_suffix(".so")
        command = [GCC, "-std=c99", *STRICT, *flags, "-shared", "-fPIC", source, "-lm"]
        subprocess.run([*command, "-o", self.file], check=True)
        self.library = ctypes.CDLL(self.file)
        self.header = source.with_suffix(".h").read_text()
        self.name = re.search(r"void (\w+)_(run|step)\(", self.header)[1]

    def __getitem__(self, macro):
        return macro_in(self.header, f"{self.name.upper()}_{macro}")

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
        if format in (NV12, NV12_LIMITED):
            height -= height // 3
        frame = ctypes.byref(Frame(pixels.ctypes.data, width, height, pixels.strides[0], format))
        boxes = np.zeros(capacity, BOX)
        if thresholds is None:
            count = self.call("detect", frame, boxes, capacity)
        else:
            count = self.call("detect_above", frame, np.float32(thresholds), boxes, capacity)
        return boxes[:count] if count >= 0 else None


def as_yuv(rgb, format):
    """A camera's buffer by BT.601, and the picture that it shows, which has coarser colours."""
    is_limited, is_nv12 = format in (YUYV_LIMITED, NV12_LIMITED), format in (NV12, NV12_LIMITED)
    luma = np.array([0.299, 0.587, 0.114])
    matrix = np.array([luma, ([0, 0, 1] - luma) / 1.772, ([1, 0, 0] - luma) / 1.402])
    if is_limited:
        matrix *= np.array([[219], [224], [224]]) / 255
    zero = [16 if is_limited else 0, 128, 128]
    yuv = np.rint(rgb @ matrix.T + zero).clip(0, 255).astype(np.uint8)
    rows = 2 if is_nv12 else 1
    chroma = yuv[::rows, ::2, 1:].copy()
    yuv[:, :, 1:] = chroma.repeat(rows, 0).repeat(2, 1)
    planes = [yuv[:, :, :1], chroma.reshape(len(chroma), -1, 1)]
    # The C has its factors to 16 bits.
    inverse = np.rint(np.linalg.inv(matrix) * 65536) / 65536
    picture = np.floor((yuv - np.array(zero)) @ inverse.T + 0.5).clip(0, 255).astype(np.uint8)
    return np.concatenate(planes, axis=0 if is_nv12 else 2), picture


def detect_on_cortex_m7(source, pixels, format, capacity):
    """Gives the surest boxes of finder.c in QEMU, and the bytes of stack that it used. The linker
    has only the RAM that the header states, beside the boxes and a few bytes for alignment."""
    folder, board = source.parent, ROOT / "tests/system/cortex_m7"
    header = source.with_suffix(".h").read_text()
    scratch, stack = (macro_in(header, f"FINDER_{name}_BYTES") for name in ("SCRATCH", "STACK"))
    height, width = pixels.shape[:2]
    (folder / "frame.h").write_text(
        f"enum {{ BOXES = {capacity} }};\n"
        f"static const uint8_t pixels[] = {{{','.join(map(str, pixels.ravel()))}}};\n"
        "static const finder_frame frame = "
        f"{{pixels, {width}, {height}, {pixels[0].size}, {format}}};\n"
    )
    ram = scratch + stack + capacity * BOX.itemsize + 32
    limits = f"-Wl,--defsym=ram_bytes={ram},--defsym=stack_bytes={stack // 8 * 8}"
    flags = [
        "-std=c99",
        "-O2",
        *STRICT,
        "-nostartfiles",
        limits,
        "-T",
        board / "board.ld",
        "-I",
        folder,
    ]
    program = folder / "finder.elf"
    subprocess.run([*CORTEX_M7, *flags, board / "main.c", source, "-lm", "-o", program], check=True)
    symbols = subprocess.check_output(["arm-none-eabi-nm", program], text=True)
    assert not re.search(r"__aeabi_d\w+", symbols), "it computes in doubles"
    machine = ["qemu-system-arm", "-M", "mps2-an500", "-nographic", "-monitor", "none"]
    output = [
        "-chardev",
        f"file,id=words,path={folder}/words",
        "-semihosting-config",
        "enable=on,chardev=words",
    ]
    subprocess.run(
        [*machine, *output, "-kernel", program], stdin=subprocess.DEVNULL, check=True, timeout=300
    )
    used, *words = (int(word, 16) for word in (folder / "words").read_text().split())
    assert used < stack // 8 * 8, "the mark at the stack's end is gone"
    return np.array(words, np.uint32).view(BOX), used
