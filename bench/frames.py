"""Frame detectors with default settings, scored on the test split from their exported files."""

import argparse
import contextlib
import os
import sqlite3
import tarfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from bench.measuring import absolute, new_lab, print_head, print_row
from bench.searching import remembered
from tests.system.harness import BROOD, ROOT, Lab

MAX_MACS = {
    "nao": 15_000_000,
    "msl": 25_000_000,
    "pcb": 15_000_000,
    "ssl": 15_000_000,
    "chess": 15_000_000,
}
COMPARED_SETS = ["nao", "msl", "pcb"]
TABLES = ["sets", "search", "scale"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("out", type=absolute, help="for data and studies; finished runs are not rerun")
parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
parser.add_argument("--sets", nargs="+", choices=MAX_MACS, default=list(MAX_MACS))
parser.add_argument("--beside", type=absolute, help="another build's brood, which gets one seed")
parser.add_argument("--minutes", type=float, default=3)
parser.add_argument("--seeds", type=int, default=2)
flags = parser.parse_args()


def frames_of(name: str) -> Path:
    if not (flags.out / name).exists():
        real = Path(os.environ.get("BROOD_DATA", ROOT.parent / "shared"))
        with tarfile.open(real / f"data/frames/{name}.tar.gz") as archive:
            archive.extractall(flags.out, filter="data")
    return Path(flags.out, name)


def scored(run: Path, name: str, make_model: Callable[[Lab, Path], Any], program: Path) -> float:
    """`make_model` writes an ONNX file, of which this gives the test mAP50."""

    def measure() -> Any:
        model = run.with_name(f"{run.name}.onnx")
        with new_lab() as lab:
            result = make_model(lab, model)
            test = lab.spawn(program, "evaluate", model, frames_of(name), "--json").result(600)
        return {"result": result, "test": test}

    return float(remembered(run, measure)["test"]["map50"])


def search(
    name: str,
    title: str = "search",
    *words: object,
    seed: int = 1,
    minutes: float = flags.minutes,
    program: Path = BROOD,
) -> float:
    study = flags.out / f"{name}-{title}-{seed}"

    def make_model(lab: Lab, model: Path) -> Any:
        usual = ["--max-macs", MAX_MACS[name], "--minutes", minutes, "--seed", seed, "--out", study]
        command = [program, "search", frames_of(name), *usual, *words, "--json"]
        result = lab.spawn(*command).result(60 * minutes + 600)
        assert lab.spawn(program, "export", study, model).wait(600) == 0
        return result

    return scored(study, name, make_model, program)


def train_first_genome(name: str) -> float:
    """The best hand-made genome of the default search, on two slots for all of the time."""
    search(name)

    def make_model(lab: Lab, model: Path) -> Any:
        with contextlib.closing(sqlite3.connect(flags.out / f"{name}-search-1/study.db")) as study:
            (genome,) = study.execute(
                "SELECT genome FROM individuals JOIN details USING (id) "
                "WHERE origin = 'hand_made' ORDER BY fitness DESC"
            ).fetchone()
        (lab.folder / "genome.json").write_text(genome)
        words = ["--max-macs", MAX_MACS[name], "--minutes", flags.minutes, "--workers=2"]
        training = lab.start(
            "train", "genome.json", frames_of(name), *words, "--out", model, "--json"
        )
        return training.result(60 * flags.minutes + 600)

    return scored(flags.out / f"{name}-first-genome", name, make_model, BROOD)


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
            "ten thirds of the time": lambda name: search(
                name, "longer", minutes=flags.minutes * 10 / 3
            ),
        }
    )
