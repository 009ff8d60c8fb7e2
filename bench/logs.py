"""Forecasts of public logs beside a ridge fit, and of the burners beside another build of brood."""

import argparse
import csv
import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from bench.measuring import absolute, new_lab, print_head, print_row
from tests.system.harness import BROOD, ROOT

LAGS = (1, 2, 3, 6, 12, 24, 48, 96, 168)
PENALTIES = (1e-5, 1e-3, 1e-1)


@dataclass
class Case:
    folder: str
    column: str
    horizon: int
    missing: list[float] = field(default_factory=list)

    def readings(self, file: Path) -> Any:
        """Read without brood. R's row names shift the columns, so they count from the end."""
        lines = file.read_text().splitlines()
        header, *rows = csv.reader(lines, delimiter=";" if ";" in lines[0] else ",")
        cells = [row[header.index(self.column) - len(header)] for row in rows if row[0]]
        values = np.array([cell.replace(",", ".") for cell in cells], float)
        return np.where(np.isin(values, self.missing), np.nan, values)


CASES = [
    Case("ett", "HUFL", 3),
    Case("ett", "OT", 24),
    Case("air", "T", 1, [-200]),
    Case("air", "T", 6, [-200]),
    Case("room", "CO2", 10),
]


def brood(folder: Path, *words: object, program: Path = BROOD) -> str:
    command = [str(word) for word in (program, *words)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def search(folder: Path, data: Path, seed: int, program: Path = BROOD) -> Any:
    """Runs the folder's study.json, and exports model.onnx."""
    limits = ["--minutes", flags.minutes, "--workers", flags.workers, "--seed", seed]
    out = f"study-{seed}"
    words = ["search", "study.json", "--data", data, "--out", out, *limits, "--json"]
    result = json.loads(brood(folder, *words, program=program))
    brood(folder, "export", out, "model.onnx", program=program)
    return result


class Log:
    """One column of some files, with the rows that each of brood's splits forecasts."""

    def __init__(self, case: Case, folder: Path, data: Path) -> None:
        self.horizon = case.horizon
        self.values = {file.name: case.readings(file) for file in data.iterdir()}
        self.rows: dict[str, list[tuple[str, int]]] = {}
        brood(folder, "data", "study.json", "--data", data, "--splits=splits.csv")
        for stretch in csv.DictReader((folder / "splits.csv").read_text().splitlines()):
            name, span = stretch["file"].split(", rows ")
            first, last = map(int, span.split(" to "))
            rows = range(first - 1 + case.horizon, last)
            known = [(name, row) for row in rows if not np.isnan(self.values[name][row])]
            self.rows.setdefault(stretch["split"], []).extend(known)

    def truths(self, split: str) -> Any:
        return np.array([self.values[name][row] for name, row in self.rows[split]])

    def pasts(self, split: str) -> Any:
        """The latest values at each forecast, the newest first. A missing one is the one before."""
        held = {}
        for name, values in self.values.items():
            latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
            held[name] = values[latest]
        back = self.horizon + np.arange(max(LAGS))
        return np.array([held[name][np.maximum(row - back, 0)] for name, row in self.rows[split]])

    def ridge_error(self) -> float:
        """The test MSE of a fit of the change on as many last rows as validation prefers."""
        pasts = {split: self.pasts(split) for split in self.rows}
        changes = {split: self.truths(split) - pasts[split][:, 0] for split in self.rows}
        centre, deviation = pasts["train"].mean(0), pasts["train"].std(0)
        x = {split: (past - centre) / deviation for split, past in pasts.items()}
        y = {split: change - changes["train"].mean() for split, change in changes.items()}
        products = x["train"].T @ x["train"] / len(y["train"])
        aims = x["train"].T @ y["train"] / len(y["train"])

        def error(weights: Any, split: str) -> float:
            return float(np.mean((x[split][:, : len(weights)] @ weights - y[split]) ** 2))

        fits = [
            np.linalg.solve(products[:lags, :lags] + penalty * np.eye(lags), aims[:lags])
            for lags in LAGS
            for penalty in PENALTIES
        ]
        return error(min(fits, key=lambda weights: error(weights, "validation")), "test")

    def error_of(self, predicted: str, column: str) -> float:
        """The test MSE of what `brood predict` printed."""
        forecasts = {
            (Path(line["file"]).name, int(line["row"]) - 1): float(line[column])
            for line in csv.DictReader(predicted.splitlines())
        }
        misses = np.array([forecasts[row] for row in self.rows["test"]]) - self.truths("test")
        return float(np.mean(misses**2))


def public_logs() -> None:
    names = ["ridge MSE", "brood's baseline", "exported file, by seed", "median", "graphs"]
    print_head(["log, column and rows ahead", *names, "coverage"])
    medians = []
    for case in CASES:
        data = flags.series / "public-logs" / case.folder
        problem = {"name": "time_series", "outputs": case.column, "horizon": case.horizon}
        with new_lab() as lab:
            study = {"problem": problem | ({"missing": case.missing} if case.missing else {})}
            (lab.folder / "study.json").write_text(json.dumps(study))
            log = Log(case, lab.folder, data)
            ridge = log.ridge_error()
            results, ratios = [], []
            for seed in range(1, flags.seeds + 1):
                results.append(search(lab.folder, data, seed))
                predicted = brood(lab.folder, "predict", "model.onnx", data)
                ratios.append(log.error_of(predicted, case.column) / ridge)
        medians.append(median(ratios))
        print_row(
            f"`{case.folder}`, `{case.column}`, {case.horizon}",
            f"{ridge:.4g}",
            f"{results[0]['test']['lagged_linear_mse'] / ridge:.3f}",
            ", ".join(f"{ratio:.3f}" for ratio in ratios),
            f"{medians[-1]:.3f}",
            f"{median(result['evaluations'] for result in results):,.0f}",
            f"{median(result['test']['coverage'] for result in results):.0%}",
        )
    print_row("mean", "", "", "", f"{mean(medians):.3f}", "", "")


def burners() -> None:
    print_head(["program", "test MSE, by seed", "median", "graphs"])
    data = flags.series / "2018_coal"
    study = json.loads((ROOT / "examples/series-examm.json").read_text())
    for program in (BROOD, *flags.beside):
        results, errors = [], []
        with new_lab() as lab:
            (lab.folder / "study.json").write_text(json.dumps(study))
            (lab.folder / "test").mkdir()
            for name in study["problem"]["test"]:
                (lab.folder / "test" / name).symlink_to(data / name)
            for seed in range(1, flags.seeds + 1):
                results.append(search(lab.folder, data, seed, program))
                words = ["evaluate", "model.onnx", "test", "--split=all", "--json"]
                errors.append(json.loads(brood(lab.folder, *words, program=program))["mse"])
        print_row(
            brood(ROOT, "--version", program=program).strip(),
            ", ".join(f"{error:.6f}" for error in errors),
            f"{median(errors):.6f}",
            f"{median(result['evaluations'] for result in results):,.0f}",
        )


PARTS = {part.__name__: part for part in (public_logs, burners)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("series", type=absolute, help="the folder with public-logs/ and 2018_coal/")
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--seeds", type=int, default=3)
parser.add_argument("--minutes", type=float, default=1)
parser.add_argument("--workers", type=int, default=min(2, len(os.sched_getaffinity(0))))
parser.add_argument("--beside", type=absolute, nargs="*", default=[], help="other brood programs")
flags = parser.parse_args()
for part in flags.parts:
    PARTS[part]()
