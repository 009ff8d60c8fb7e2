"""examples/prices-vopaes.json as a user runs it: its speed, and its time to the target."""

import argparse

from bench.measuring import absolute, print_head, print_row
from bench.searching import each_seed
from tests.system.harness import ROOT

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("prices", type=absolute)
parser.add_argument("--seeds", type=int, default=1)
parser.add_argument("--minutes", type=float, default=30)
flags = parser.parse_args()

print_head(
    ["seed", "seconds", "evaluations a second", "reward", "on unseen days", '"stay" on those']
)
words = [ROOT / "examples/prices-vopaes.json", "--data", flags.prices, "--minutes", flags.minutes]
for result in each_seed(flags.seeds, *words):
    shares = [result["best"]["fitness"], result["test"]["reward"], result["test"]["always_stay"]]
    rate = result["evaluations"] / result["seconds"]
    cells = [f"{result['seconds']:.0f}", f"{rate:,.0f}", *(f"{one:.1%}" for one in shares)]
    print_row(result["seed"], *cells)
