"""Whole searches: how much they get done, how busy the cores are, and how good the result is."""

import argparse
import shlex

from bench.measuring import absolute, print_head, print_row
from bench.searching import figure_of, run_search

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=absolute)
parser.add_argument("variants", nargs="+", help="further flags for each search, after --")
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--seeds", type=int, default=1)
flags = parser.parse_args()

costs = ["evaluations", "cores training", "most MB", "MACs"]
print_head(["search", "seed", *costs, "fitness", "validation", "test"])
for seed in range(1, flags.seeds + 1):
    for variant in flags.variants:
        words = [
            absolute(word) if word.endswith(".json") else word for word in shlex.split(variant)
        ]
        result = run_search(flags.data, flags.minutes, seed, *words)
        metrics = result["best"]["metrics"]
        print_row(
            f"`{variant}`",
            seed,
            result["evaluations"],
            f"{result['busy']:.0%}",
            f"{result['megabytes']:.0f}",
            f"{metrics['macs']:,}",
            f"{result['best']['fitness']:.4f}",
            f"{figure_of(metrics):.4f}",
            f"{figure_of(result['test']):.4f}",
        )
