"""Optuna's side of bench/tuning.py. It runs in the peers' environment, and prints JSON."""

import json
import random
import sys
from typing import Any

import optuna

from bench.robots import ROBOTS

method, name, seed, trials = sys.argv[1:]
robot, chance = ROBOTS[name], random.Random(int(seed))
falls: list[bool] = []


def suggested(trial: Any, key: str, declared: dict[str, Any]) -> Any:
    if declared["type"] == "real":
        return trial.suggest_float(key, declared["min"], declared["max"], log="log" in declared)
    if declared["type"] == "integer":
        return trial.suggest_int(key, declared["min"], declared["max"])
    return trial.suggest_categorical(key, declared.get("choices", [False, True]))


def objective(trial: Any) -> float:
    """Its samplers learn nothing from a failed trial, so a fall scores what it is worth."""
    parameters = {
        key: suggested(trial, key, declared) for key, declared in robot.parameters.items()
    }
    result, fell = robot.trial(parameters, chance)
    falls.append(fell)
    return result or 0.0


optuna.logging.set_verbosity(optuna.logging.ERROR)
sampler = optuna.samplers.GPSampler if method == "optuna_gp" else optuna.samplers.TPESampler
study = optuna.create_study(direction="maximize", sampler=sampler(seed=int(seed)))
study.enqueue_trial(robot.start())
study.optimize(objective, int(trials))
print(json.dumps({"parameters": study.best_params, "falls": sum(falls)}))
