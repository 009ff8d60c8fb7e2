"""SANE, ESP and the strategies on poles and prey: evaluations, seconds, and what slots gain."""

import argparse
import json
import time
from statistics import mean, median
from typing import Any

from bench.measuring import cpu_seconds, new_lab, print_head, print_row
from bench.searching import each_seed
from bench.simulating import simulate
from tests.system.harness import ROOT, started_by, until

POLES: dict[str, dict[str, Any]] = {
    "with velocities": {},
    "without": {"velocities": False},
    "without, damping fitness": {"velocities": False, "fitness": "damping"},
}
LOADS: dict[str, dict[str, Any]] = {
    "poles, 0.85 m": {"problem": {"name": "double_pole", "short_pole": 0.85}},
    "3 predators": {"problem": {"name": "prey_capture"}},
    "6 predators of 15 neurons, pools of 540": {
        "problem": {"name": "prey_capture", "predators": 6, "hidden": 15},
        "algorithm": {"name": "multi_agent_esp", "neurons": 540},
    },
    "3 predators, 500 trials": {"problem": {"name": "prey_capture", "trials": 500}},
}


def balance(algorithm: object, settings: dict[str, Any], seeds: int, cap: int) -> list[Any]:
    problem, stop = {"name": "double_pole"} | settings, {"fitness": 100_000, "evaluations": cap}
    return simulate({"problem": problem, "algorithm": algorithm, "stop": stop}, seeds)


def evaluations_cell(runs: list[Any]) -> str:
    """A run that met the cap counts with that, so its mean is a lower bound."""
    failures = sum(not run["reached"] for run in runs)
    figure = f"{mean(run['evaluations'] for run in runs):,.0f}"
    return f"over {figure} ({failures} unsolved)" if failures else figure


def evaluations() -> None:
    paper = json.loads((ROOT / "examples/double-pole-paper.json").read_text())["algorithm"]
    rows = [("esp", 3), (paper, 1), ("sane", 1), (paper | {"name": "sane"}, 1), ("cma_es", 1)]
    print_head(["algorithm", *POLES])
    for algorithm, columns in [*rows, ("vopaes", 1)]:
        tasks = list(POLES.values())[:columns]
        caps = [1_000_000 if "fitness" in task else 100_000 for task in tasks]
        runs = [balance(algorithm, task, 50, cap) for task, cap in zip(tasks, caps, strict=True)]
        cells = map(evaluations_cell, runs)
        print_row(algorithm, *cells, *[""] * (len(POLES) - columns))


def lengths() -> None:
    metres = [0.6, 0.7, 0.8, 0.85]
    print_head(["solved of 10", *(f"{length} m" for length in metres)])
    for algorithm, task in [("esp", 0), ("sane", 0), ("esp", 1)]:
        title, settings = list(POLES.items())[task]
        runs = [balance(algorithm, settings | {"short_pole": m}, 10, 30_000) for m in metres]
        print_row(f"`{algorithm}`, {title}", *(sum(run["reached"] for run in one) for one in runs))


def run_examples(seeds: int, *names: str) -> None:
    print_head(["example", "solved", "median seconds", "slowest", "median evaluations", "test"])
    for name in names:
        results = list(each_seed(seeds, ROOT / f"examples/{name}.json"))
        seconds = [one["wall_seconds"] for one in results]
        tests = [one["test"] for one in results]
        shares = [one.get("catch_rate", one.get("balanced_starts", 0) / 625) for one in tests]
        print_row(
            f"`{name}`",
            f"{sum(one['reached_target'] for one in results)} of {len(results)}",
            f"{median(seconds):.2f}",
            f"{max(seconds):.2f}",
            f"{median(one['evaluations'] for one in results):,.0f}",
            f"{median(shares):.0%}",
        )


def examples() -> None:
    run_examples(11, "double-pole-esp", "double-pole-sane", "double-pole-hidden-esp")
    run_examples(flags.seeds, "prey-capture")


def varied() -> None:
    run_examples(flags.seeds, "double-pole-varied", "prey-capture-varied")


def load_on(slots: int, study: dict[str, Any]) -> tuple[float, dict[str, float]]:
    """Evaluations a second, and each part's share of the CPU time."""
    with new_lab() as lab:
        router = lab.router()
        worker = lab.start("worker", router.url, "--slots", slots, "--nice=0")
        (lab.folder / "study.json").write_text(json.dumps(study | {"seed": 1}))
        producer = lab.start("producer", router.url, "study.json", "--port=0")
        dashboard = producer.dashboard()
        # By then the self-tests have ended, and the tasks have their size.
        until(lambda: dashboard.get("/v1/study")["seconds"] > 1.5)
        parts = {"router": [router.program.pid], "producer": [producer.pid]}
        parts["worker"] = [worker.pid, *started_by(worker.pid)]

        def reading() -> tuple[Any, dict[str, float]]:
            used = {name: sum(map(cpu_seconds, pids)) for name, pids in parts.items()}
            return dashboard.get("/v1/study"), used

        first, before = reading()
        time.sleep(flags.seconds)
        last, after = reading()
    total = sum(after.values()) - sum(before.values())
    rate = (last["evaluations"] - first["evaluations"]) / (last["seconds"] - first["seconds"])
    return rate, {name: (after[name] - before[name]) / total for name in parts}


def slots() -> None:
    limits = [f"limit on {cores} cores" for cores in (20, 54)]
    print_head(["load", "a second, one slot", "two slots", "router", "serial share", *limits])
    for name, study in LOADS.items():
        (one, shares), (two, _) = load_on(1, study), load_on(2, study)
        serial = shares["router"] + shares["producer"]
        amdahl = [f"{1 / (serial + (1 - serial) / cores):.1f}×" for cores in (20, 54)]
        gain = f"{two / one:.2f}×"
        print_row(name, f"{one:,.0f}", gain, f"{shares['router']:.1%}", f"{serial:.1%}", *amdahl)


PARTS = {part.__name__: part for part in (evaluations, lengths, examples, varied, slots)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--seeds", "--prey-seeds", type=int, default=5, help="of the slower examples")
parser.add_argument("--seconds", type=float, default=6, help="of each load")
flags = parser.parse_args()
for part in flags.parts:
    PARTS[part]()
