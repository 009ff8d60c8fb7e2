"""Searches for frame detectors on the real sets, and scores the exported files on a test split."""

import os
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.measuring import new_lab
from bench.searching import remembered
from tests.system.harness import BROOD, ROOT, Lab

MAX_MACS = {
    "nao": 15_000_000,
    "msl": 25_000_000,
    "pcb": 15_000_000,
    "ssl": 15_000_000,
    "chess": 15_000_000,
}


def frames_of(name: str, out: Path) -> Path:
    if not (out / name).exists():
        real = Path(os.environ.get("BROOD_DATA", ROOT.parent / "shared"))
        with tarfile.open(real / f"data/frames/{name}.tar.gz") as archive:
            archive.extractall(out, filter="data")
    return out / name


def model_of(run: Path) -> Path:
    return run.with_name(f"{run.name}.onnx")


def map50_of(model: Path, data: Path, program: Path = BROOD) -> float:
    with new_lab() as lab:
        return float(lab.spawn(program, "evaluate", model, data, "--json").result(600)["map50"])


def scored(
    run: Path, data: Path, make_model: Callable[[Lab, Path], Any], program: Path = BROOD
) -> float:
    """`make_model` writes an ONNX file, of which this gives the test mAP50."""

    def measure() -> Any:
        with new_lab() as lab:
            result = make_model(lab, model_of(run))
        return {"result": result, "map50": map50_of(model_of(run), data, program)}

    return float(remembered(run, measure)["map50"])


def searched(
    study: Path,
    data: Path,
    max_macs: int,
    minutes: float,
    seed: int,
    *words: object,
    program: Path = BROOD,
) -> float:
    """The test mAP50 of a search, which stays in `study` and is not run again."""

    def make_model(lab: Lab, model: Path) -> Any:
        usual = ["--max-macs", max_macs, "--minutes", minutes, "--seed", seed, "--out", study]
        result = lab.spawn(program, "search", data, *usual, *words, "--json").result(
            60 * minutes + 600
        )
        assert lab.spawn(program, "export", study, model).wait(600) == 0
        return result

    return scored(study, data, make_model, program)


def study_of(out: Path, name: str, minutes: float, seed: int, title: str = "search") -> Path:
    return out / f"{name}-{title}-{minutes:g}min-{seed}"
