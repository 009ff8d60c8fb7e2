"""What a search gains over random search, over a fixed network, and from an earlier study."""

import argparse
import contextlib
import csv
import itertools
import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

from matplotlib.figure import Figure

from bench.measuring import absolute, new_lab, print_head, print_row
from bench.searching import each_seed, remembered
from tests.system.harness import ROOT

MINUTES = 2
CORES = len(os.sched_getaffinity(0))
FIXED_SHARES = (1, 1 / 4, 1 / 16)  # Of the time, for the plot.
FIXED_NAMES = {"plain": "fixed network", "recipe": "fixed network, with the search's recipe"}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=absolute, help="RoboEireann's patches")
parser.add_argument("out", type=absolute, help="for studies and plot; finished runs are not rerun")
parser.add_argument("parts", nargs="+", choices=["random", "fixed", "from", "plot"])
parser.add_argument("--seeds", type=int, default=9)
flags = parser.parse_args()
seeds = range(1, flags.seeds + 1)


def search(
    name: str,
    *words: object,
    data: Path = flags.data,
    minutes: float = MINUTES,
    seeds: int = flags.seeds,
) -> Iterator[Any]:
    words = (*words, "--data", data, "--minutes", minutes)
    for result in each_seed(seeds, *words, keep=flags.out / name):
        yield result | {"validation": result["best"]["metrics"]}


def fixed_genome(training: str, epochs: int) -> Any:
    """The recipe has the middle of the ranges that a search draws from. As in its longer trainings,
    weights decay as much in all as in 15 epochs."""
    genome = json.loads((ROOT / "examples/genome.json").read_text()) | {"training_epochs": epochs}
    if training == "recipe":
        genome["initial_learning_rate"] = 0.04
        genome["recipe"] = {
            "augmentation": 0.85,
            "weight_decay": 0.06 * 15 / epochs,
            "balance": 0.45,
            "warmup": 0.02,
            "muon": True,
            "accumulation": 4,
            "mining": 0.4,
        }
    return genome


def train_fixed(share: float, training: str, seed: int) -> Any:
    """For that share of all the CPU time that a search has."""

    def train(epochs: int) -> Any:
        with new_lab() as lab:
            (lab.folder / "genome.json").write_text(json.dumps(fixed_genome(training, epochs)))
            words = ["genome.json", flags.data, "--seed", seed, "--json"]
            return lab.start("train", *words).result(3600)

    def run() -> Any:
        patches = len(list((flags.data / "train").rglob("*.png")))
        epoch_seconds = patches / train(20)["samples_per_second"]
        return train(round(share * CORES * MINUTES * 60 / epoch_seconds))

    return remembered(flags.out / f"fixed-{training}-{share:.2f}-{seed}", run)


def error_of(result: Any) -> float:
    return float(1 - result["validation"]["robust_precision"])


def compare(rows: dict[str, list[Any]]) -> None:
    """The first row is the search's."""
    print_head(["", "validation error, by seed", "mean", "the search's over it", "test AP, mean"])
    own = mean(map(error_of, next(iter(rows.values()))))
    for name, runs in rows.items():
        errors = [error_of(run) for run in runs]
        test = mean(run["test"]["average_precision"] for run in runs)
        print_row(
            name,
            ", ".join(f"{error:.4f}" for error in errors),
            f"{mean(errors):.4f}",
            f"{own / mean(errors):.2f}",
            f"{test:.3f}",
        )


def beside_random() -> None:
    pairs = list(
        zip(
            search("search-15000", "--max-macs=15000"),
            search("random-15000", "--max-macs=15000", "--algorithm=random"),
            strict=True,
        )
    )
    compare({"the search": [own for own, _ in pairs], "`random`": [other for _, other in pairs]})


def beside_fixed() -> None:
    own = list(search("search-50000", "--max-macs=50000"))
    runs = list(itertools.product(FIXED_SHARES, FIXED_NAMES, seeds))
    with ThreadPoolExecutor(CORES) as pool:
        trained = dict(zip(runs, pool.map(lambda run: train_fixed(*run), runs), strict=True))
    fixed = {name: [trained[1, key, seed] for seed in seeds] for key, name in FIXED_NAMES.items()}
    compare({"the search": own} | fixed)


def split_off_recordings() -> tuple[Path, Path]:
    """The validation split's recordings become a new hall: of each, the first frames are trained
    on, 50 in all, and the rest validate. The earlier study gets the other two splits."""
    earlier, hall = flags.out / "earlier-data", flags.out / "hall-data"
    if hall.exists():
        return earlier, hall
    shutil.copytree(flags.data / "train", earlier / "train")
    shutil.copytree(flags.data / "test", earlier / "validation")
    with (flags.data / "origin.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("validation/")]
    frames: dict[str, set[str]] = {}
    for row in rows:
        frames.setdefault(row["group"], set()).add(row["frame"])
    share = 50 / sum(map(len, frames.values()))
    labelled = {
        frame for own in frames.values() for frame in sorted(own)[: round(share * len(own))]
    }
    for row in rows:
        split = "train" if row["frame"] in labelled else "validation"
        copy = hall / split / row["file"].removeprefix("validation/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(flags.data / row["file"], copy)
    return earlier, hall


def from_earlier() -> None:
    earlier, hall = split_off_recordings()
    limit = "--max-macs=50000"
    next(search("earlier", limit, data=earlier, minutes=1, seeds=1))
    start = ["--from", flags.out / "earlier-1"]
    print_head(["search", "minutes", "validation fitness, by seed"])
    for name, minutes, words in [
        ("from", 1, start),
        ("kept", 1, [*start, "--keep-data"]),
        ("afresh", 5, [limit]),
    ]:
        runs = search(name, *words, data=hall, minutes=minutes)
        print_row(name, minutes, ", ".join(f"{run['best']['fitness']:.4f}" for run in runs))


def error_over_time(study: Path, times: list[int]) -> list[float]:
    with contextlib.closing(sqlite3.connect(study / "study.db")) as database:
        query = "SELECT 1 - max(quality) FROM individuals WHERE seconds <= ?"
        return [database.execute(query, [time]).fetchone()[0] for time in times]


def draw() -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    times = list(range(4, 60 * MINUTES + 1))
    plots = dict(zip((15_000, 50_000), figure.subplots(1, 2), strict=True))
    for macs, plot in plots.items():
        for name in ("search", "random"):
            curves = [
                error_over_time(study, times) for study in flags.out.glob(f"{name}-{macs}-*/")
            ]
            if curves:
                plot.plot(
                    times,
                    [mean(errors) for errors in zip(*curves, strict=True)],
                    label=f"{name}, {len(curves)} seeds",
                )
        plot.set(title=f"{macs:,} MACs", xlabel=f"seconds on {CORES} cores")
    for colour, (training, name) in enumerate(FIXED_NAMES.items(), start=2):
        files = [list(flags.out.glob(f"fixed-{training}-{s:.2f}-*.json")) for s in FIXED_SHARES]
        plots[50_000].plot(
            [60 * MINUTES * share for share in FIXED_SHARES],
            [mean(error_of(json.loads(file.read_text())) for file in some) for some in files],
            "s:",
            color=f"C{colour}",
            label=f"{name}, {len(files[0])} seeds",
        )
    plots[15_000].set_ylabel("validation error")
    for plot in plots.values():
        plot.set_ylim(bottom=0)
        plot.grid(alpha=0.3)
        plot.legend(fontsize="small")
    figure.savefig(flags.out / "gains.png", dpi=110)


for part in flags.parts:
    {"random": beside_random, "fixed": beside_fixed, "from": from_earlier, "plot": draw}[part]()
