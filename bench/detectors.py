"""The table and plot of docs/performance.md: three searches of ten minutes, with three seeds."""

import argparse
from collections.abc import Iterator
from statistics import median
from typing import Any

from bench.frontier import draw_frontier
from bench.measuring import absolute, print_head, print_row
from bench.searching import each_seed, figure_of

SEARCHES = [("classifier", 50_000), ("classifier", 15_000), ("positioner", 100_000)]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=absolute)
parser.add_argument("out", type=absolute, help="for studies and plot; finished ones are not rerun")
parser.add_argument("--role", choices=["classifier", "positioner"], help="only its searches")
parser.add_argument("--seeds", type=int, default=3)
flags = parser.parse_args()
searches = [(role, macs) for role, macs in SEARCHES if flags.role in (None, role)]


def results_of(role: str, macs: int) -> Iterator[Any]:
    words = [flags.data, "--minutes=10", "--role", role, "--max-macs", macs]
    return each_seed(flags.seeds, *words, keep=flags.out / f"{role}-{macs}")


rounds = list(zip(*(results_of(*search) for search in searches), strict=True))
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
