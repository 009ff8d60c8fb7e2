"""What rounds lose to disturbances, and what they gain from more slots."""

import argparse
import shlex
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

from bench.measuring import absolute, new_lab, print_head, print_row
from tests.system.harness import ROOT, Lab, until

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tables", nargs="+", choices=["disturbances", "slots", "workers"])
parser.add_argument("--seconds", type=float, default=90, help="of each search that sleeps")
parser.add_argument("--genome", type=absolute, help="for the table of workers")
parser.add_argument("--data", type=absolute, nargs="+", default=[], help="sets of frames for it")
parser.add_argument("--epochs", type=int, default=96)
parser.add_argument("--seeds", type=int, default=1)
flags = parser.parse_args()

SPEED = 300  # A first training then takes seven seconds.
SLEEPER = [sys.executable, str(ROOT / "tests/system/sleeping_trainer.py")]
DISTURBANCES = [
    "nothing",
    "Ctrl-C at 60%, and the same command again",
    "a worker is killed at 60%",
    "a worker is frozen at 60%",
    "a worker yields for 2 seconds at 60%",
    "the workers turn 1.2 times slower at 60%",
    "three studies share the slots",
    "no `--minutes`, and Ctrl-C after as long",
]


def start_worker(lab: Lab, url: str, name: str, slots: int, speed: float) -> Any:
    run = f"--run=frame_detector={shlex.join([*SLEEPER, str(speed), 'slow'])}"
    words = ["--slots", slots, "--name", name, f"--yield-to={name}.yields", "--yield-for=0.1"]
    return lab.start("worker", url, "frame_detector", run, *words)


def start_search(lab: Lab, url: str, name: str, *budget: object) -> Any:
    return lab.start(
        "producer", url, "frames", "--max-widening=1", "--out", name, "--port=0", "--json", *budget
    )


def disturbed(disturbance: str) -> tuple[float, float]:
    """Gives the best model's samples, and the slot time at full speed that the study has had."""
    with new_lab() as lab:
        lab.run("render", "frames", "--problem=frame_detector", "--frames=30")
        router = lab.router()
        workers = [start_worker(lab, router.url, name, 1, SPEED) for name in "ab"]
        until(lambda: router.slots() == 2)
        budget = [] if "no `" in disturbance else ["--minutes", flags.seconds / 60]
        names = ["x", "y", "z"] if "three" in disturbance else ["x"]
        searches = [start_search(lab, router.url, name, *budget) for name in names]
        searches[0].dashboard()
        start = time.monotonic()
        time.sleep(0.6 * flags.seconds)
        rest, lost = 0.4 * flags.seconds, 0.0
        if "again" in disturbance:
            searches[0].stop(signal.SIGINT)
            searches = [start_search(lab, router.url, "x", *budget)]
        elif "killed" in disturbance or "frozen" in disturbance:
            how = signal.SIGKILL if "killed" in disturbance else signal.SIGSTOP
            workers[0].process.send_signal(how)
            lost = rest
        elif "yields" in disturbance:
            (lab.folder / "a.yields").touch()
            time.sleep(2)
            (lab.folder / "a.yields").unlink()
            lost = 2
        elif "slower" in disturbance:
            (lab.folder / "slow").touch()
            lost = 2 * rest * (1 - 1 / 1.2)
        elif not budget:
            time.sleep(rest)
            searches[0].stop(signal.SIGINT)
        results = [search.result(10 * flags.seconds) for search in searches]
        seconds = (time.monotonic() - start) / 3 if len(names) == 3 else flags.seconds
        workers[0].kill()
    return min(result["best"]["metrics"]["samples"] for result in results), 2 * seconds - lost


def print_disturbances() -> None:
    with ThreadPoolExecutor(len(DISTURBANCES)) as pool:
        runs = list(pool.map(disturbed, DISTURBANCES))
    print_head(["what happens, with two slots", "samples", "slot seconds", "share for that time"])
    undisturbed = runs[0][0] / runs[0][1]
    for disturbance, (samples, seconds) in zip(DISTURBANCES, runs, strict=True):
        share = samples / seconds / undisturbed
        print_row(disturbance, f"{samples:,}", f"{seconds:.0f}", f"{share:.2f}")


def print_slots() -> None:
    """Measures in the second half of the time, when the leader has all the slots."""
    with new_lab() as lab:
        lab.run("render", "frames", "--problem=frame_detector", "--frames=30")
        router = lab.router()
        start_worker(lab, router.url, "fast", 21, SPEED)
        start_worker(lab, router.url, "slow", 11, SPEED / 3)
        until(lambda: router.slots() == 32)
        api = start_search(lab, router.url, "x", "--minutes", flags.seconds / 60).dashboard()

        def next_merge_after(share: float) -> tuple[float, float]:
            until(lambda: api.get("/v1/study")["seconds"] > share * flags.seconds, 3600)
            before = api.get("/v1/study")["leaders"][0]["samples"]
            until(lambda: api.get("/v1/study")["leaders"][0]["samples"] > before)
            return time.monotonic(), api.get("/v1/study")["leaders"][0]["samples"]

        (start, first), (end, last) = next_merge_after(0.6), next_merge_after(0.88)
    rate, together = (last - first) / (end - start), (21 + 11 / 3) * SPEED
    print_head(["slots", "samples a second into one network", "their sum", "share"])
    print_row(
        "32, of which 11 are slow", f"{rate:,.0f}", f"{together:,.0f}", f"{rate / together:.2f}"
    )


def trained(data: Path, workers: int, seed: int) -> Any:
    with new_lab() as lab:
        words = ["--epochs", flags.epochs, "--workers", workers, "--seed", seed, "--json"]
        return lab.start("train", flags.genome, data, *words).result(3600)


def print_workers() -> None:
    print_head(["workers", "samples a second", *(data.name for data in flags.data), "mean mAP50"])
    for workers in (1, 2, 8):
        runs = [
            [trained(data, workers, seed + 1) for seed in range(flags.seeds)] for data in flags.data
        ]
        rate = mean(run["samples_per_second"] for seeds in runs for run in seeds)
        scores = [mean(run["validation"]["map50"] for run in seeds) for seeds in runs]
        print_row(workers, f"{rate:,.0f}", *(f"{score:.3f}" for score in [*scores, mean(scores)]))


tables = {"disturbances": print_disturbances, "slots": print_slots, "workers": print_workers}
for table in flags.tables:
    tables[table]()
