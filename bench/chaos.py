"""The chaos test at length."""

import argparse
import time

from bench.measuring import new_lab
from tests.system.chaos import run_chaos

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--tasks", type=int, default=100_000)
parser.add_argument("--kills", type=int, default=200)
parser.add_argument("--seed", type=int, default=1)
flags = parser.parse_args()

start = time.monotonic()
with new_lab() as lab:
    killed = run_chaos(lab, flags.seed, flags.tasks, flags.kills)
print(f"Each of {flags.tasks:,} tasks ended exactly once, in {time.monotonic() - start:.0f} s.")
print("Killed:", ", ".join(f"{victim} {count} times" for victim, count in killed.items()))
