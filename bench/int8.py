"""What int8 costs and gains for frame detectors: accuracy, memory and speed."""

import argparse
import json
import re
import subprocess
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from bench.measuring import absolute, new_lab, print_head, print_row
from bench.searching import each_seed
from tests.system.c_programs import GCC, RGB, CModel, detect_on_cortex_m7, macro_in
from tests.system.harness import BROOD, ROOT, Lab

TARGETS = {"SSE4.2": ["-msse4.2"], "AVX2": ["-mavx2", "-mfma"]}

parser = argparse.ArgumentParser(description=__doc__)
tables = parser.add_subparsers(dest="table", required=True)
loss = tables.add_parser("loss", help="the test mAP50 of each study's best, in floats and in int8")
loss.add_argument("pairs", type=absolute, nargs="+", metavar="STUDY DATA")
memory = tables.add_parser("memory", help="what each study's best takes, also on a Cortex-M7")
memory.add_argument("studies", type=absolute, nargs="+")
speed = tables.add_parser("speed", help="the time of one frame in C and in TFLite")
speed.add_argument("release", type=absolute, help="the brood whose float C is the baseline")
speed.add_argument("studies", type=absolute, nargs="+")
search = tables.add_parser("search", help="searches with --int8, and then gives the table of loss")
search.add_argument("out", type=absolute, help="for the studies; finished ones are not rerun")
search.add_argument("data", type=absolute, nargs="+")
search.add_argument("--minutes", type=float, default=10)
search.add_argument("--seeds", type=int, default=3)
search.add_argument("--workers", type=int, default=2)
search.add_argument("--max-ram", default="0")
flags = parser.parse_args()


def figure_in(report: str, what: str) -> int:
    return int(re.findall(rf"(\d+) (?:bytes )?of {what}", report)[0])


def print_losses(pairs: list[tuple[Path, Path]]) -> None:
    print_head(["study", "RAM in int8", "test mAP50 in floats", "in int8", "lost"])
    losses = []
    for study, data in pairs:
        figures = []
        with new_lab() as lab:
            for precision in ([], ["--int8"]):
                report = lab.run("export", study, "model.onnx", *precision).out
                figures.append(
                    lab.start("evaluate", "model.onnx", data, "--json").result()["map50"]
                )
        losses.append(figures[0] - figures[1])
        ram = figure_in(report, "scratch") + figure_in(report, "stack")
        print_row(study.name, f"{ram:,}", *(f"{x:.3f}" for x in [*figures, losses[-1]]))
    print_row("mean", "", "", "", f"{mean(losses):.3f}")


def print_memory(study: Path, precision: list[str]) -> None:
    with new_lab() as lab:
        report = lab.run("export", study, "finder.tflite", *precision).out
        lab.run("export", study, "finder.c", *precision)
        header = (lab.folder / "finder.h").read_text()
        sides = [macro_in(header, f"FINDER_{side}") + 2 for side in ("HEIGHT", "WIDTH")]
        pixels = np.random.default_rng(1).integers(0, 256, (*sides, 3), np.uint8)
        _, used = detect_on_cortex_m7(lab.folder / "finder.c", pixels, RGB, capacity=1)
        sizes = subprocess.check_output(
            ["arm-none-eabi-size", lab.folder / "finder.elf"], text=True
        )
    scratch, stack, weights, arena = (
        figure_in(report, what) for what in ("scratch", "stack", "weights", "its arena")
    )
    code = int(sizes.split()[6]) - pixels.size - weights
    numbers = (f"{x:,}" for x in (scratch, stack, used, weights, code, arena))
    print_row(study.name, "int8" if precision else "floats", *numbers)


def builds_of(lab: Lab, name: str, program: Path, *words: Any) -> list[Path]:
    """A library for each target."""
    source = lab.folder / name / "finder.c"
    source.parent.mkdir()
    subprocess.run(
        [program, "export", words[0], source, *words[1:]], check=True, capture_output=True
    )
    return [
        CModel(source, ["-O2", *options]).file.rename(source.with_name(f"{target}.so"))
        for target, options in TARGETS.items()
    ]


def print_speed(study: Path) -> None:
    with new_lab() as lab:
        mask = lab.folder / "mask.so"
        subprocess.run(
            [GCC, "-O2", "-shared", "-fPIC", ROOT / "bench/only_avx2_cpuid.c", "-o", mask],
            check=True,
        )
        lab.run("export", study, "finder.tflite", "--int8")
        libraries = [
            *builds_of(lab, "release", flags.release, study),
            *builds_of(lab, "floats", BROOD, study),
            *builds_of(lab, "int8", BROOD, study, "--int8"),
        ]
        timing = [ROOT / ".conda/keras/bin/python", ROOT / "bench/int8_timing.py", mask]
        printed = subprocess.check_output(
            [*timing, lab.folder / "finder.tflite", *libraries], stderr=subprocess.DEVNULL
        )
    *times, tflite = json.loads(printed)
    for i, target in enumerate(TARGETS):
        release, floats, int8 = times[i :: len(TARGETS)]
        peer = [f"{tflite:,.0f}", f"{tflite / int8:.2f}"] if target == "AVX2" else ["", ""]
        print_row(
            study.name,
            target,
            *(f"{x:,.0f}" for x in (release, floats, int8)),
            f"{release / int8:.2f}",
            *peer,
        )


if flags.table == "loss":
    print_losses(list(zip(flags.pairs[::2], flags.pairs[1::2], strict=True)))
elif flags.table == "memory":
    print_head(
        [
            "study",
            "numbers",
            "scratch",
            "stack",
            "used on an M7",
            "weights",
            "code on an M7",
            "Micro's tensors",
        ]
    )
    for study in flags.studies:
        print_memory(study, [])
        print_memory(study, ["--int8"])
elif flags.table == "speed":
    print_head(
        [
            "study",
            "target",
            "release, µs",
            "floats",
            "int8",
            "over the release",
            "TFLite",
            "over TFLite",
        ]
    )
    for study in flags.studies:
        print_speed(study)
else:
    words = ["--problem=frame_detector", "--int8", "--max-ram", flags.max_ram]
    words += ["--minutes", flags.minutes, "--workers", flags.workers]
    print_losses(
        [
            (Path(result["out"]), data)
            for data in flags.data
            for result in each_seed(
                flags.seeds, data, *words, keep=flags.out / f"{data.name}-{flags.max_ram}"
            )
        ]
    )
