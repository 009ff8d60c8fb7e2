"""The VOPAES thesis's comparison, on a price file with twelve simulated workers."""

import argparse
import json
import math
from bisect import bisect
from statistics import median
from typing import Any

from matplotlib.figure import Figure

from bench.measuring import absolute, print_head, print_row
from bench.simulating import simulate
from tests.system.harness import ROOT

# Together they do about the thesis's 25 evaluations a second. Their speeds differ threefold.
WORKERS = [0.27 + 0.54 * number / 11 for number in range(12)]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("prices", type=absolute)
parser.add_argument("plot", type=absolute)
parser.add_argument("--seeds", type=int, default=11)
parser.add_argument("--minutes", type=float, default=40, help="on the simulated clock")
parser.add_argument("--rewards", type=float, nargs="+", default=[0.6, 0.65, 0.7])
flags = parser.parse_args()


def minutes_to(run: Any, reward: float) -> float:
    return next((seconds / 60 for seconds, best in run["curve"] if best >= reward), math.inf)


def reward_at(run: Any, minutes: float) -> float:
    return float(run["curve"][bisect(run["curve"], [60 * minutes]) - 1][1])


def time_cell(runs: list[Any], reward: float) -> str:
    times = [minutes_to(run, reward) for run in runs]
    middle = f"{median(times):.1f}" if median(times) < math.inf else "never"
    return f"{middle} ({sum(time < math.inf for time in times)})"


study = json.loads((ROOT / "examples/prices-vopaes.json").read_text())
study |= {"data": str(flags.prices), "stop": {"minutes": flags.minutes}}
figure = Figure(figsize=(7, 4), layout="constrained")
plot = figure.subplots()
targets = [f"minutes to {reward:.0%}" for reward in flags.rewards]
print_head(["strategy", *targets, "idle", "evaluations", "reward at the end", "on unseen days"])
for name in ("es", "steady_state_es", "vopaes", "cma_es"):
    algorithm = {"name": name, "members": len(WORKERS)}
    runs = simulate(study | {"algorithm": algorithm}, flags.seeds, WORKERS)
    print_row(
        f"`{name}`",
        *(time_cell(runs, reward) for reward in flags.rewards),
        f"{median(run['idle'] for run in runs):.0%}",
        f"{median(run['evaluations'] for run in runs):,.0f}",
        f"{median(run['curve'][-1][1] for run in runs):.1%}",
        f"{median(run['test']['reward'] for run in runs):.1%}",
    )
    times = [flags.minutes * step / 300 for step in range(1, 301)]
    spreads = [[100 * reward_at(run, time) for run in runs] for time in times]
    plot.plot(times, [median(spread) for spread in spreads], label=name)
    plot.fill_between(times, list(map(min, spreads)), list(map(max, spreads)), alpha=0.15)

plot.set(xlabel="simulated minutes", ylabel="best training reward in %", xlim=(0, flags.minutes))
plot.grid(alpha=0.3)
plot.legend(loc="lower right")
figure.savefig(flags.plot, dpi=110)
