"""The table and plot of docs/performance.md: three searches of ten minutes, with three seeds."""

import argparse
import json
from statistics import median
from typing import Any

from bench.frontier import draw_frontier
from bench.measuring import absolute, print_head, print_row
from bench.searching import figure_of, run_search

SEARCHES = [("classifier", 50_000), ("classifier", 15_000), ("positioner", 100_000)]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=absolute)
parser.add_argument("out", type=absolute, help="for studies and plot; finished ones are not rerun")
parser.add_argument("--role", choices=["classifier", "positioner"], help="only its searches")
parser.add_argument("--seeds", type=int, default=3)
flags = parser.parse_args()
searches = [(role, macs) for role, macs in SEARCHES if flags.role in (None, role)]


def result_of(role: str, macs: int, seed: int) -> Any:
    study = flags.out / f"{role}-{macs}-{seed}"
    file = study.with_suffix(".json")
    if not file.exists():
        words = ["--role", role, "--max-macs", macs, "--out", study]
        file.write_text(json.dumps(run_search(flags.data, 10, seed, *words)))
    return json.loads(file.read_text())


rounds = [[result_of(*search, seed) for search in searches] for seed in range(1, flags.seeds + 1)]
print_head(["search", "test, by seed", "median", "validation", "evaluations", "cores training"])
for (role, macs), runs in zip(searches, zip(*rounds, strict=True), strict=True):
    figures = [figure_of(run["test"]) for run in runs]
    print_row(
        f"{role}, {macs:,} MACs",
        ", ".join(f"{figure:.3f}" for figure in figures),
        f"{median(figures):.3f}",
        f"{median(figure_of(run['best']['metrics']) for run in runs):.3f}",
        median(run["evaluations"] for run in runs),
        f"{median(run['busy'] for run in runs):.0%}",
    )

tested = [run["test"] for runs in rounds for run in runs]
costs = [run["best"]["metrics"]["macs"] for runs in rounds for run in runs]
draw_frontier(list(zip(costs, tested, strict=True)), flags.out / "frontier.png")
