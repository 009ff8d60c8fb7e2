"""examples/prices-vopaes.json as a user runs it: its speed, and its time to the target."""

import argparse

from bench.measuring import absolute, new_lab, print_head, print_row
from tests.system.harness import ROOT

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("prices", type=absolute)
parser.add_argument("--seeds", type=int, default=1)
parser.add_argument("--minutes", type=float, default=30)
flags = parser.parse_args()

print_head(
    ["seed", "seconds", "evaluations a second", "reward", "on unseen days", '"stay" on those']
)
for seed in range(1, flags.seeds + 1):
    with new_lab() as lab:
        words = ["--data", flags.prices, "--seed", seed, "--minutes", flags.minutes, "--json"]
        result = lab.start("search", ROOT / "examples/prices-vopaes.json", *words).result(86400)
    shares = [result["best"]["fitness"], result["test"]["reward"], result["test"]["always_stay"]]
    rate = result["evaluations"] / result["seconds"]
    print_row(seed, f"{result['seconds']:.0f}", f"{rate:,.0f}", *(f"{one:.1%}" for one in shares))
