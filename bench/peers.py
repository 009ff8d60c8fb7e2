"""cma_es beside the `cma` package, in evaluations, and beside Optuna, in seconds."""

import argparse
import functools
import math
import os
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from bench.measuring import new_lab, print_head, print_row
from bench.simulating import simulate
from tests.system.harness import ROOT

BUDGET = 300_000
FUNCTIONS = {"sphere": "sphere", "rosenbrock": "rosen", "rastrigin": "rastrigin"}  # As in `cma`.
SPHERE = """import json, sys
for line in sys.stdin:
    x = json.loads(line)["payload"]["parameters"]["x"]
    print(json.dumps({"result": sum(v * v for v in x)}), flush=True)
"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("peers", nargs="+", choices=["cma", "optuna"])
parser.add_argument("--seeds", type=int, default=11)
parser.add_argument("--functions", nargs="+", choices=FUNCTIONS, default=FUNCTIONS)
parser.add_argument("--evaluations", type=int, default=10_000, help="beside Optuna")
flags = parser.parse_args()


def problem(function: str) -> dict[str, Any]:
    vector = {"type": "vector", "size": 10, "min": -5, "max": 5}
    return {"name": "command", "goal": "minimise", "type": function, "parameters": {"x": vector}}


def run_peer(*words: object) -> float:
    with new_lab() as lab:
        command = [ROOT / ".conda/peers/bin/python", ROOT / "bench/peer_runs.py", *words]
        peer = lab.spawn(*command, env={"OMP_NUM_THREADS": "1"})
        assert peer.wait(7200) == 0, peer.log
        return float(peer.out.split()[-1])


def compare_with_cma() -> None:
    print_head(["function", "`cma_es`", "`cma`", "ratio"])
    for ours in flags.functions:
        theirs = FUNCTIONS[ours]
        stop = {"fitness": -1e-8, "evaluations": BUDGET}
        runs = simulate({"problem": problem(ours), "stop": stop}, flags.seeds)
        own = median(run["evaluations"] if run["reached"] else math.inf for run in runs)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            run = functools.partial(run_peer, "cma", theirs, BUDGET)
            peer = median(pool.map(run, range(1, flags.seeds + 1)))
        print_row(ours, f"{own:,.0f}", f"{peer:,.0f}", f"{own / peer:.2f}")


def compare_with_optuna() -> None:
    with new_lab() as lab:
        run = f"--run=sphere={shlex.join([sys.executable, '-c', SPHERE])}"
        start = time.monotonic()
        lab.run(
            "search", lab.study_file(problem("sphere")), run, "--evaluations", flags.evaluations
        )
        own = time.monotonic() - start
    peer = run_peer("optuna", flags.evaluations)
    print_head(["evaluations", "brood's seconds", "Optuna's", "ratio"])
    print_row(f"{flags.evaluations:,}", f"{own:.1f}", f"{peer:.0f}", f"{peer / own:.0f}")


if "cma" in flags.peers:
    compare_with_cma()
if "optuna" in flags.peers:
    compare_with_optuna()
