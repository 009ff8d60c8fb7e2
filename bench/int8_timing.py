"""Times builds of exported C and a TFLite file in turns, in TensorFlow's environment.

It prints each median in microseconds as a JSON list, with TFLite's last.
"""

import argparse
import ctypes
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("mask", help="bench/only_avx2_cpuid.c as a shared library")
parser.add_argument("tflite")
parser.add_argument("libraries", nargs="+", help="each has the function finder_run")
flags = parser.parse_args()

has_better_sets = any(name in Path("/proc/cpuinfo").read_text() for name in ("avx512f", "avx_vnni"))
if has_better_sets and ctypes.CDLL(flags.mask).hide_better_sets() != 0:
    sys.exit("this machine cannot hold XNNPACK to AVX2")

import tensorflow as tf  # noqa: E402

interpreter = tf.lite.Interpreter(flags.tflite, num_threads=1)
interpreter.allocate_tensors()
[source], [result] = interpreter.get_input_details(), interpreter.get_output_details()
pixels = np.random.default_rng(1).integers(0, 256, source["shape"], np.uint8)
interpreter.set_tensor(source["index"], (pixels - 128).view(np.int8))
outputs, scratch = np.zeros(result["shape"], np.float32), np.zeros(1 << 28, np.uint8)
pointers = [ctypes.c_void_p(array.ctypes.data) for array in (pixels, outputs, scratch)]


def microseconds(run: Callable[[], object]) -> float:
    """In processor time, so that other programs count less."""
    start, runs = time.thread_time(), 0
    while time.thread_time() - start < 0.03:
        run()
        runs += 1
    return 1e6 * (time.thread_time() - start) / runs


sides: list[Callable[[], object]] = [
    partial(ctypes.CDLL(file).finder_run, *pointers) for file in flags.libraries
]
rounds = [[microseconds(side) for side in [*sides, interpreter.invoke]] for _ in range(15)]
print(json.dumps([median(times) for times in zip(*rounds, strict=True)]))
