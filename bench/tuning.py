"""Eighty noisy trials on the robots of bench/robots.py, beside Optuna's samplers."""

import argparse
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any

from bench.measuring import new_lab, print_head, print_row
from bench.robots import ROBOTS
from tests.system.harness import ROOT

TRIALS = 80
OPTUNA = ["optuna_tpe", "optuna_gp"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("methods", nargs="*", default=["bayesian", *OPTUNA], help="or any algorithm")
parser.add_argument("--seeds", type=int, default=20)
parser.add_argument("--first-seed", type=int, default=1)
flags = parser.parse_args()


def problem(robot: str) -> dict[str, Any]:
    return {"name": "command", "noisy": True, "parameters": ROBOTS[robot].parameters}


def evaluator(robot: str, seed: int) -> str:
    words = [sys.executable, str(ROOT / "bench/robots.py"), robot, str(seed), "falls"]
    return f"--run=command={shlex.join(words)}"


def run(method: str, robot: str, seed: int) -> Any:
    """Gives the `parameters` that it names, its `falls`, and any interval."""
    with new_lab() as lab:
        if method in OPTUNA:
            command = [
                ROOT / ".conda/peers/bin/python",
                "-m",
                "bench.tuning_peer",
                method,
                robot,
                seed,
                TRIALS,
            ]
            return lab.spawn(
                *command, env={"OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)}
            ).result(3600)
        study = lab.study_file(
            problem(robot), algorithm=method, seed=seed, stop={"evaluations": TRIALS}
        )
        result = lab.start(
            "search", study, evaluator(robot, seed), "--workers=1", "--json"
        ).result()
        return result["recommended"] | {"falls": (lab.folder / "falls").read_text().count("fell")}


def compare() -> None:
    seeds = range(flags.first_seed, flags.first_seed + flags.seeds)
    print_head(["robot", "method", "gap closed", "falls", "worse than the start", "interval holds"])
    for name, robot in ROBOTS.items():
        start = robot.worth(robot.start())
        gap = robot.best_worth() - start
        for method in flags.methods:
            with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
                runs = list(pool.map(partial(run, method, name), seeds))
            worths = [robot.worth(one["parameters"]) for one in runs]
            held = [
                one["low"] <= worth <= one["high"]
                for one, worth in zip(runs, worths, strict=True)
                if "low" in one
            ]
            print_row(
                f"{name}, {len(robot.parameters)}",
                f"`{method}`",
                f"{(median(worths) - start) / gap:.0%}",
                f"{median(one['falls'] for one in runs):g}",
                sum(worth < start for worth in worths),
                sum(held) if held else "",
            )


compare()
