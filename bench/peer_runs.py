"""The peers' side of bench/peers.py. It runs in their environment, and prints one number."""

import functools
import sys
import time

import cma
import cmaes
import numpy
import optuna


def evaluations_of_cma(function: str, budget: int, seed: int) -> float:
    options = {"seed": seed, "bounds": [-5, 5], "ftarget": 1e-8, "maxfevals": budget, "verbose": -9}
    start = functools.partial(numpy.random.default_rng(seed).uniform, -4, 4, 10)
    _, last = cma.fmin2(getattr(cma.ff, function), start, 2, options, restarts=9)
    return float(last.countevals if "ftarget" in last.stop() else "inf")


def seconds_of_optuna(trials: int) -> float:
    # conda-forge's cmaes lacks an option and a variant that Optuna names but leaves off.
    cmaes.CMAwM = type("CMAwM", (), {})
    plain = cmaes.CMA
    cmaes.CMA = lambda lr_adapt, **options: plain(**options)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    start = time.monotonic()
    sampler = optuna.samplers.CmaEsSampler(seed=1)
    optuna.create_study(storage="sqlite:///optuna.db", sampler=sampler).optimize(
        lambda trial: sum(trial.suggest_float(f"x{i}", -5, 5) ** 2 for i in range(10)), trials
    )
    return time.monotonic() - start


peer, *words = sys.argv[1:]
if peer == "cma":
    print(evaluations_of_cma(words[0], int(words[1]), int(words[2])))
else:
    print(seconds_of_optuna(int(words[0])))
