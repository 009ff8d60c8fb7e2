"""Tasks a second on each store, with the load, the router and the database sharing all cores."""

import argparse
import subprocess
from statistics import median

from bench.measuring import new_lab, print_head, print_row
from tests.system.harness import BROOD
from tests.system.postgres import Postgres

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seconds", type=float, default=5)
parser.add_argument("--rounds", type=int, default=3)
flags = parser.parse_args()


def rate(store: str, routers: int, batch: int) -> float:
    with new_lab() as lab:
        if store == "PostgreSQL":
            lab.store = Postgres(lab).new_store()
        ports = [lab.router().port for _ in range(routers)]
        load = [str(BROOD.with_name("brood-load")), "v1"]
        loads = [
            subprocess.Popen(
                [*load, *map(str, (port, flags.seconds, batch))], stdout=subprocess.PIPE
            )
            for port in ports
        ]
        return sum(float(load.communicate()[0]) for load in loads)


CASES = [("SQLite", 1, 100), ("PostgreSQL", 1, 100), ("PostgreSQL", 2, 100), ("PostgreSQL", 1, 1)]
runs = [[rate(*case) for case in CASES] for _ in range(flags.rounds)]
print_head(["store", "routers", "tasks a request", "tasks a second"])
for case, rates in zip(CASES, zip(*runs, strict=True), strict=True):
    print_row(*case, f"{median(rates):,.0f}")
