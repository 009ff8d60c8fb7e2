"""The Parameters page's importances beside Optuna's, on functions whose shares are known."""

import argparse
import json
import random
import shlex
import sys
from statistics import median
from typing import Any

from bench.importance_functions import FUNCTIONS, Function
from bench.measuring import new_lab, print_head, print_row
from tests.system.harness import ROOT

CASES = [
    ("walk", "cma_es", 500),
    ("walk", "bayesian", 80),
    ("noisy_slopes", "cma_es", 500),
    ("noisy_slopes", "bayesian", 80),
    ("ishigami", "random", 200),
    ("ishigami", "cma_es", 500),
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seeds", type=int, default=5)
parser.add_argument("--peer-python", default=ROOT / ".conda/peers/bin/python")
flags = parser.parse_args()


def true_shares(function: Function) -> dict[str, float]:
    """Sobol's total effects of the function without its noise, by Jansen's estimator."""
    chance = random.Random(1)
    effects = dict.fromkeys(function.parameters, 0.0)
    for _ in range(20_000):
        point, other = function.draw(chance), function.draw(chance)
        value = function.value(point)
        for name in effects:
            effects[name] += (function.value(point | {name: other[name]}) - value) ** 2
    return {name: effect / sum(effects.values()) for name, effect in effects.items()}


def estimates(name: str, algorithm: str, trials: int, seed: int) -> dict[str, Any]:
    """By method. All get the same trials, as the route gives so few in full."""
    function = FUNCTIONS[name]
    problem = {"name": "command", "parameters": function.parameters, "noisy": function.noise > 0}
    program = shlex.join([sys.executable, str(ROOT / "bench/importance_functions.py"), name])
    with new_lab() as lab:
        study = lab.study_file(
            problem, algorithm=algorithm, seed=seed, stop={"evaluations": trials}
        )
        lab.run("search", study, f"--run=command={program}", "--workers=1", "--out=s")
        page = lab.start("show", "s").dashboard().get("/v1/parameters")
        (lab.folder / "page.json").write_text(json.dumps(page))
        peer = [flags.peer_python, "-m", "bench.importance_peer", name, "page.json"]
        optuna = lab.spawn(*peer, env={"OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)})
        own = {one["name"]: one["importance"] for one in page["parameters"]}
        return {"brood": own, **optuna.result(600)}


print_head(["function", "search", "brood", "fANOVA", "PED-ANOVA"])
for name, algorithm, trials in CASES:
    truth = true_shares(FUNCTIONS[name])
    runs = [estimates(name, algorithm, trials, seed + 1) for seed in range(flags.seeds)]
    errors = [
        median(max(abs(run[method][key] - truth[key]) for key in truth) for run in runs)
        for method in runs[0]
    ]
    print_row(name, f"`{algorithm}`, {trials}", *(f"{100 * error:.0f}" for error in errors))
