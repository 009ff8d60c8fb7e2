"""Eighty noisy trials on the robots of bench/robots.py, beside Optuna's samplers."""

import argparse
import json
import os
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any

from bench.measuring import new_lab, print_head, print_row
from bench.robots import ROBOTS
from bench.simulating import simulate
from tests.system.harness import ROOT

TRIALS = 80
OPTUNA = ["optuna_tpe", "optuna_gp"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("methods", nargs="*", default=["bayesian", *OPTUNA], help="or any algorithm")
parser.add_argument("--seeds", type=int, default=20)
parser.add_argument("--first-seed", type=int, default=1)
parser.add_argument("--ask-times", action="store_true", help="only time an ask in large studies")
parser.add_argument("--exact", action="store_true", help="test functions with no noise instead")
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


def time_asks() -> None:
    print_head(["trials", "seconds of `brood ask`"])
    for trials in (500, 5000):
        with new_lab() as lab:
            study = lab.study_file(
                problem("joints"), algorithm="cma_es", stop={"evaluations": trials}
            )
            lab.run("search", study, evaluator("joints", 1), "--out=first")
            (lab.folder / "next.json").write_text(json.dumps({"from": "first"}))
            lab.run("ask", "second", "next.json")
            start = time.monotonic()
            lab.run("ask", "second")
            print_row(f"{trials:,}", f"{time.monotonic() - start:.2f}")


def compare_on_exact_functions() -> None:
    """The least value after 3,000 evaluations on eight workers. No optimum is at the centre."""
    functions = ["sphere", "rosenbrock", "rastrigin"]
    parameters = {"x": {"type": "vector", "size": 10, "min": -3.3, "max": 6}}

    def least(method: str, function: str) -> float:
        problem = {"name": "command", "type": function, "parameters": parameters}
        study = {"problem": problem, "algorithm": method, "stop": {"evaluations": 3000}}
        runs = simulate(study, flags.seeds, [1] * 8)
        return float(median(-run["curve"][-1][1] for run in runs))

    print_head(["algorithm", *functions])
    for method in flags.methods:
        print_row(f"`{method}`", *(f"{least(method, function):.3g}" for function in functions))


if flags.ask_times:
    time_asks()
elif flags.exact:
    compare_on_exact_functions()
else:
    compare()
