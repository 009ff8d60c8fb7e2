"""The problem `controller` beside pycma in Gymnasium: returns, and steps a second."""

import argparse
import json
import resource
import subprocess
from collections.abc import Callable
from statistics import median
from typing import Any

from bench.measuring import new_lab, print_head, print_row
from tests.system.episodes import GYMNASIUM_PYTHON, gymnasium, mean_return
from tests.system.harness import ROOT

# Steps, and the target.
ENVIRONMENTS = {
    "CartPole-v1": (200_000, 500),
    "Acrobot-v1": (1_000_000, -80),
    "MountainCarContinuous-v0": (1_000_000, 90),
    "Pendulum-v1": (2_000_000, -200),
    "LunarLander-v3": (2_000_000, 230),
}
UNSEEN = range(10_000, 10_100)  # Neither side searches on these, nor does brood test on them.


def of_brood(name: str, steps: int, seed: int, slots: int = 1) -> dict[str, Any]:
    with new_lab() as lab:
        words = ["--simulator", gymnasium(name), "--steps", steps, "--seed", seed, "--out=s"]
        search = lab.start("search", *words, "--workers", slots, "--json")
        result: dict[str, Any] = search.result(3600)
        if flags.part == "speed":
            return result
        lab.run("export", "s", "controller.c")
        return {"return": mean_return(lab.folder / "controller.c", gymnasium(name), UNSEEN)}


def of_pycma(name: str, steps: int, seed: int) -> Any:
    peer = ROOT / "bench/controllers_peer.py"
    words = [GYMNASIUM_PYTHON, "-Wignore", peer, name, steps, seed, UNSEEN.start]
    return json.loads(subprocess.check_output(list(map(str, words))))


def returns_cell(run: Callable[[str, int, int], Any], name: str, seeds: int) -> str:
    returns = [run(name, ENVIRONMENTS[name][0], seed)["return"] for seed in range(1, seeds + 1)]
    each = ", ".join(f"{one:.0f}" for one in returns)
    return f"{median(returns):.1f} ({each})" if returns else ""


def returns() -> None:
    print_head(["environment", "steps", "target", "brood", "pycma"])
    for name in flags.environments:
        steps, target = ENVIRONMENTS[name]
        own = returns_cell(of_brood, name, flags.seeds)
        peer = returns_cell(of_pycma, name, flags.peer_seeds)
        print_row(f"`{name}`", f"{steps:,}", target, own, peer)


def speed() -> None:
    def processor_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    runs: dict[str, Callable[[int], Any]] = {
        "pycma": lambda seed: of_pycma("LunarLander-v3", flags.steps, seed),
        "brood, one slot": lambda seed: of_brood("LunarLander-v3", flags.steps, seed),
        "brood, two slots": lambda seed: of_brood("LunarLander-v3", flags.steps, seed, 2),
    }
    print_head(["on the lander", "steps a second", "a second of processor time"])
    for title, run in runs.items():
        rates = []
        for seed in range(1, flags.seeds + 1):
            before = processor_seconds()
            result = run(seed)
            rates.append(
                [
                    result["steps"] / time
                    for time in (result["seconds"], processor_seconds() - before)
                ]
            )
        print_row(title, *(f"{median(column):,.0f}" for column in zip(*rates, strict=True)))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("part", nargs="?", choices=["returns", "speed"], default="returns")
parser.add_argument("--environments", nargs="+", choices=ENVIRONMENTS, default=ENVIRONMENTS)
parser.add_argument("--seeds", type=int, default=5)
parser.add_argument("--peer-seeds", type=int, default=5, help="of pycma's returns")
parser.add_argument("--steps", type=int, default=2_000_000, help="of each run for the speed")
flags = parser.parse_args()
returns() if flags.part == "returns" else speed()
