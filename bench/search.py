"""Whole searches: how much they get done, how busy the cores are, and how good the result is."""

import argparse
import contextlib
import os
import shlex
import time

from bench.measuring import absolute, cpu_seconds, megabytes, new_lab, print_head, print_row
from tests.system.harness import children_of

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=absolute)
parser.add_argument("variants", nargs="+", help="further flags for each search, after --")
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--seeds", type=int, default=1)
flags = parser.parse_args()

print_head(
    ["search", "seed", "evaluations", "cores training", "most MB", "MACs", "validation", "test"]
)
for seed in range(1, flags.seeds + 1):
    for variant in flags.variants:
        with new_lab() as lab:
            search = lab.start(
                "search",
                *shlex.split(variant),
                "--data",
                flags.data,
                "--minutes",
                flags.minutes,
                "--seed",
                seed,
                "--json",
            )
            training: dict[int, float] = {}
            most = 0.0
            while search.process.poll() is None:
                # A process can end while it is read.
                with contextlib.suppress(OSError, IndexError):
                    evaluators = children_of(search.pid)
                    training |= {pid: cpu_seconds(pid) for pid in evaluators}
                    most = max(
                        most, sum(megabytes(pid, "VmHWM") for pid in [search.pid, *evaluators])
                    )
                time.sleep(0.5)
            result = search.result()
        busy = sum(training.values()) / result["seconds"] / len(os.sched_getaffinity(0))
        metrics = result["best"]["metrics"]
        figure = "centre_error" if "centre_error" in metrics else "average_precision"
        print_row(
            f"`{variant}`",
            seed,
            result["evaluations"],
            f"{busy:.0%}",
            f"{most:.0f}",
            f"{metrics['macs']:,}",
            f"{metrics[figure]:.3f}",
            f"{result['test'][figure]:.3f}",
        )
