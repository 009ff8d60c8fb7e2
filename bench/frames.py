"""Frame detectors with default settings, scored on the test split from their exported files."""

import argparse
import contextlib
import sqlite3
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from matplotlib.figure import Figure

from bench.detecting import MAX_MACS, frames_of, map50_of, scored, searched, study_of
from bench.measuring import absolute, new_lab, print_head, print_row
from tests.system.harness import BROOD, Lab

COMPARED_SETS = ["nao", "msl", "pcb"]
TABLES = ["sets", "search", "scale", "plots"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("out", type=absolute, help="for data and studies; finished runs are not rerun")
parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
parser.add_argument("--sets", nargs="+", choices=MAX_MACS, default=list(MAX_MACS))
parser.add_argument("--beside", type=absolute, help="another build's brood, which gets one seed")
parser.add_argument("--minutes", type=float, default=3)
parser.add_argument("--seeds", type=int, default=2)
flags = parser.parse_args()


def search(
    name: str,
    title: str = "search",
    *words: object,
    seed: int = 1,
    minutes: float = flags.minutes,
    program: Path = BROOD,
) -> float:
    study = study_of(flags.out, name, minutes, seed, title)
    data = frames_of(name, flags.out)
    return searched(study, data, MAX_MACS[name], minutes, seed, *words, program=program)


def rows_of(study: Path, query: str) -> list[Any]:
    with contextlib.closing(sqlite3.connect(study / "study.db")) as database:
        return database.execute(query).fetchall()


def train_first_genome(name: str) -> float:
    """The best hand-made genome of the default search, on two slots for all of the time."""
    search(name)
    data = frames_of(name, flags.out)

    def make_model(lab: Lab, model: Path) -> Any:
        (genome,), *_ = rows_of(
            study_of(flags.out, name, flags.minutes, 1),
            "SELECT genome FROM individuals JOIN details USING (id) "
            "WHERE origin = 'hand_made' ORDER BY fitness DESC",
        )
        (lab.folder / "genome.json").write_text(genome)
        words = ["--max-macs", MAX_MACS[name], "--minutes", flags.minutes, "--workers=2"]
        training = lab.start("train", "genome.json", data, *words, "--out", model, "--json")
        return training.result(60 * flags.minutes + 600)

    return scored(study_of(flags.out, name, flags.minutes, 1, "first-genome"), data, make_model)


def print_sets() -> None:
    print_head(
        ["set", "MACs", "test mAP50", "by seed", *(["the other build"] if flags.beside else [])]
    )
    for name in flags.sets:
        own = [search(name, seed=seed) for seed in range(1, flags.seeds + 1)]
        other = [search(name, "other", program=flags.beside)] if flags.beside else []
        print_row(
            f"`{name}`",
            f"{MAX_MACS[name] // 10**6} million",
            f"{mean(own):.3f}",
            ", ".join(f"{one:.3f}" for one in own),
            *(f"{one:.3f}" for one in other),
        )


def print_beside_default(methods: dict[str, Callable[[str], float]]) -> None:
    names = [name for name in COMPARED_SETS if name in flags.sets]
    print_head(["method", *(f"`{name}`" for name in names), "mean"])
    for title, method in {"the default search": search, **methods}.items():
        figures = [method(name) for name in names]
        print_row(title, *(f"{one:.3f}" for one in [*figures, mean(figures)]))


def front_of(name: str, minutes: float) -> dict[float, float]:
    """The test mAP50 of the models that are best for their cost on validation, by million MACs."""
    study = study_of(flags.out, name, minutes, 1)
    figures = {}
    with new_lab() as lab:
        for point in lab.start("show", study).dashboard().get("/v1/progress")["front"]:
            lab.run("export", study, "member.onnx", "--individual", point["id"])
            model = lab.folder / "member.onnx"
            figures[point["cost"] / 1e6] = map50_of(model, frames_of(name, flags.out))
    return figures


def draw_plots(name: str) -> None:
    short, long = flags.minutes / 3, flags.minutes * 10 / 3
    cores = 2

    def with_slots(slots: int) -> float:
        minutes = short * max(1, slots / cores)
        if slots == cores:
            return search(name, minutes=minutes)
        return search(name, f"{slots}-slots", f"--workers={slots}", minutes=minutes)

    lines: dict[str, dict[float, float]] = {
        "minutes on two cores": {
            one: search(name, minutes=one) for one in (short, flags.minutes, long)
        },
        f"million MACs, in one search of {long:g} min": front_of(name, long),
        f"slots, each with {short:g} min of a core": {
            slots: with_slots(slots) for slots in (1, 2, 8)
        },
    }
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    plots = figure.subplots(1, len(lines), sharey=True)
    for plot, (title, points) in zip(plots, lines.items(), strict=True):
        print_head([title, "test mAP50"])
        for place, value in points.items():
            print_row(f"{place:.3g}", f"{value:.3f}")
        plot.plot(list(points), list(points.values()), "o-")
        plot.set(xlabel=title, xscale="log")
        ticks = [one for one in points if not any(one < other < 1.3 * one for other in points)]
        plot.set_xticks(ticks, [f"{place:.2g}" for place in ticks])
        plot.minorticks_off()
        plot.grid(alpha=0.3)
    plots[0].set_ylabel(f"test mAP50 on {name}")
    figure.savefig(flags.out / "frames.png", dpi=110)


if "sets" in flags.tables:
    print_sets()
if "search" in flags.tables:
    print_beside_default(
        {
            "its best first genome, trained for all of the time": train_first_genome,
            "`random`": lambda name: search(name, "random", "--algorithm=random"),
        }
    )
if "scale" in flags.tables:
    print_beside_default(
        {
            "eight slots, with as much processor time each": lambda name: search(
                name, "slots", "--workers=8", minutes=4 * flags.minutes
            ),
            "ten thirds of the time": lambda name: search(name, minutes=flags.minutes * 10 / 3),
        }
    )
if "plots" in flags.tables:
    draw_plots(flags.sets[0])
