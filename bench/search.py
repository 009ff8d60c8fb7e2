"""Whole searches: how much they get done, how busy the cores are, and how good the result is."""

import argparse
import shlex

from bench.measuring import absolute, print_head, print_row
from bench.searching import each_seed, figure_of

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=absolute)
parser.add_argument("variants", nargs="+", help="further flags for each search, after --")
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--seeds", type=int, default=1)
flags = parser.parse_args()

costs = ["evaluations", "cores training", "most MB", "MACs"]
print_head(["search", "seed", *costs, "fitness", "validation", "test"])
searches = [
    each_seed(
        flags.seeds,
        *(absolute(word) if word.endswith(".json") else word for word in shlex.split(variant)),
        *("--data", flags.data, "--minutes", flags.minutes),
    )
    for variant in flags.variants
]
# The variants take turns, so that a change in the machine's load meets them all.
for results in zip(*searches, strict=True):
    for variant, result in zip(flags.variants, results, strict=True):
        metrics = result["best"]["metrics"]
        print_row(
            f"`{variant}`",
            result["seed"],
            result["evaluations"],
            f"{result['busy']:.0%}",
            f"{result['megabytes']:.0f}",
            f"{metrics['macs']:,}",
            f"{result['best']['fitness']:.4f}",
            f"{figure_of(metrics):.4f}",
            f"{figure_of(result['test']):.4f}",
        )
