"""One producer and one router, with real workers whose evaluators sleep in place of training."""

import argparse
import contextlib
import json
import re
import shlex
import sqlite3
import sys
import time
from pathlib import Path

from bench.measuring import cpu_seconds, megabytes, new_lab, print_head, print_row
from tests.system.harness import until

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--machines", type=int, default=25)
parser.add_argument("--slots", type=int, default=40, help="of each machine")
parser.add_argument("--seconds", type=float, default=30)
flags = parser.parse_args()
slots = flags.machines * flags.slots

with new_lab() as lab:
    router = lab.router()
    for number in range(flags.machines):
        seconds = 0.5 + number / max(1, flags.machines - 1)
        sleeper = [sys.executable, "-IS", str(Path(__file__).with_name("sleeper.py")), str(seconds)]
        run = f"--run=ball_detector={shlex.join(sleeper)}"
        own = ["--slots", flags.slots, "--memory-mb=100", f"--cache=cache-{number}", "--nice=0"]
        lab.start("worker", router.url, run, *own)
    until(lambda: router.slots() == slots)
    producer = lab.start("producer", router.url, "--out=study", "--port=0")
    dashboard = producer.dashboard()
    until(lambda: dashboard.get("/v1/study")["evaluations"] > 10 * slots, seconds=300)

    parts = {"router": router.program.pid, "producer": producer.pid}
    start, before = time.monotonic(), {name: cpu_seconds(pid) for name, pid in parts.items()}
    time.sleep(flags.seconds)
    end = time.monotonic()
    used = {name: (cpu_seconds(pid) - before[name], megabytes(pid)) for name, pid in parts.items()}
    time.sleep(3)  # For the tasks that ran at the end.
    producer.stop()
    sent = re.findall(rb"\nbrood_blobs_sent_total (\d+)", router.call("GET", "/metrics").body)[0]
    with contextlib.closing(sqlite3.connect(lab.folder / "study/study.db")) as database:
        rows = database.execute("SELECT outcome FROM details").fetchall()

runs = [json.loads(outcome)["metrics"] for (outcome,) in rows]
busy = sum(max(0, min(end, run["end"]) - max(start, run["start"])) for run in runs)
tasks = sum(start < run["end"] <= end for run in runs)
print_head(["slots", "busy", "tasks a second", "machines", "downloads of the data"])
share = busy / slots / (end - start)
print_row(f"{slots:,}", f"{share:.1%}", f"{tasks / (end - start):,.0f}", flags.machines, int(sent))
print_head(["part", "CPU ms a task", "MB"])
for name, (cpu, memory) in used.items():
    print_row(name, f"{1000 * cpu / tasks:.2f}", f"{memory:.0f}")
