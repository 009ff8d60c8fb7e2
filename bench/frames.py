"""Frame detectors with default settings, scored on the test split from their exported files."""

import argparse
import csv
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from bench.measuring import absolute, new_lab, print_head, print_row
from bench.searching import each_seed
from tests.system.harness import Lab

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=absolute, help="labelled frames with a class named ball")
parser.add_argument("max_macs", type=int)
parser.add_argument(
    "out", type=absolute, help="for studies and models; finished ones are not rerun"
)
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--seeds", type=int, default=3)
flags = parser.parse_args()


def overlap(one: Any, other: Any) -> float:
    shared = 1.0
    for centre, size in (("x", "width"), ("y", "height")):
        sizes = float(one[size]), float(other[size])
        reach = sum(sizes) / 2 - abs(float(one[centre]) - float(other[centre]))
        shared *= max(0, min(reach, *sizes))
    areas = sum(float(box["width"]) * float(box["height"]) for box in (one, other))
    return shared / (areas - shared)


def precision_and_recall(lab: Lab, model: Path) -> list[float]:
    """Of the balls that `predict` gives on the test split, at an overlap of 0.5."""
    data = lab.start("data", flags.data, "--problem=frame_detector", "--json").result()
    missed = {
        str(flags.data / frame["file"]): [box for box in frame["boxes"] if box["class"] == "ball"]
        for frame in data["splits"]["test"]["frames"]
    }
    balls = sum(map(len, missed.values()))
    rows = csv.DictReader(lab.run("predict", model, *missed).out.splitlines())
    finds = sorted(
        (row for row in rows if row["class"] == "ball"), key=lambda r: -float(r["score"])
    )
    for find in finds:
        nearest = max(missed[find["file"]], key=partial(overlap, find), default=None)
        if nearest and overlap(find, nearest) >= 0.5:
            missed[find["file"]].remove(nearest)
    hits = balls - sum(map(len, missed.values()))
    return [hits / max(1, len(finds)), hits / balls]


def measure(result: Any) -> list[float]:
    model = flags.out / f"detector-{result['seed']}.onnx"
    with new_lab() as lab:
        lab.run("export", result["out"], model)
        test = lab.start("evaluate", model, flags.data, "--json").result()
        at_threshold = precision_and_recall(lab, model)
    validation = result["best"]["metrics"]
    figures = [split[name] for split in (validation, test) for name in ("map50", "ap50_ball")]
    return [result["evaluations"], result["megabytes"], *figures, *at_threshold]


def print_figures(name: object, figures: list[float]) -> None:
    print_row(name, *(f"{x:.0f}" for x in figures[:2]), *(f"{x:.3f}" for x in figures[2:]))


scores = ["validation mAP50", "ball", "test mAP50", "ball", "its precision", "its recall"]
print_head(["seed", "evaluations", "most MB", *scores])
runs = []
words = ["--problem=frame_detector", "--max-macs", flags.max_macs, "--minutes", flags.minutes]
for result in each_seed(flags.seeds, flags.data, *words, keep=flags.out / "study"):
    runs.append(measure(result))
    print_figures(result["seed"], runs[-1])
print_figures("median", [median(column) for column in zip(*runs, strict=True)])
