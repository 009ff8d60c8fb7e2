"""The router's speed and size, beside DiTEF and beanstalkd (which must be on the PATH)."""

import argparse
import contextlib
import json
import os
import resource
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from bench.measuring import absolute, cpu_seconds, megabytes, new_lab, print_head, print_row
from tests.system.harness import BROOD, Lab, free_port, listens, until

Start = Callable[[Lab], int]
"""Starts a server on core 0, and gives its port."""


def server(*command: object) -> Start:
    def start(lab: Lab) -> int:
        port = free_port()
        lab.spawn("taskset", "-c", 0, *command, port)
        until(lambda: listens(port))
        return int(port)

    return start


def brood_with_backlog(tasks: int) -> Start:
    def start(lab: Lab) -> int:
        router = lab.router(preexec_fn=lambda: os.sched_setaffinity(0, {0}))
        batch = json.dumps([{"type": "load", "payload": "x" * 1022}] * 5000).encode()
        for _ in range(tasks // 5000):
            router.ok("POST", "/v1/tasks", batch)
        return int(router.port)

    return start


def rate(start: Start, mode: str, batch: int, seconds: float) -> float:
    with new_lab() as lab:
        load = ["taskset", "-c", 1, BROOD.with_name("brood-load"), mode, start(lab), seconds, batch]
        return float(subprocess.check_output([str(word) for word in load]))


def compare_queues(ditef: Path | None, seconds: float, rounds: int) -> None:
    brood = server(BROOD, "router", "--port")
    beanstalkd = ["beanstalkd", "-l", "127.0.0.1"]
    systems = {
        "beanstalkd in memory": (server(*beanstalkd, "-p"), "beanstalk", 1),
        "beanstalkd -f0": (server(*beanstalkd, "-b", ".", "-f0", "-p"), "beanstalk", 1),
        "brood, DiTEF's routes": (brood, "ditef", 1),
        "brood, /v1, one task a request": (brood, "v1", 1),
        "brood, /v1, 100 tasks a request": (brood, "v1", 100),
        "brood, 100 a request, behind 10,000 tasks": (brood_with_backlog(10_000), "backlog", 100),
        "brood, 100 a request, behind 1,000,000 tasks": (brood_with_backlog(10**6), "backlog", 100),
    }
    if ditef:
        systems["DiTEF"] = (server(ditef, "--host", "127.0.0.1", "--port"), "ditef", 1)
    runs = [[rate(*system, seconds) for system in systems.values()] for _ in range(rounds)]
    print_head(["system", "tasks a second", "range"])
    for name, rates in zip(systems, zip(*runs, strict=True), strict=True):
        print_row(name, f"{median(rates):,.0f}", f"{min(rates):,.0f} to {max(rates):,.0f}")


def measure_idle(workers: int) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with new_lab() as lab, contextlib.ExitStack() as lines:
        router = lab.router()
        for number in range(workers):
            body = json.dumps({"worker": {"id": str(number), "types": ["ball_detector"]}})
            head = f"POST /v1/leases HTTP/1.1\r\nPrefer: wait=600\r\nContent-Length: {len(body)}"
            line = lines.enter_context(socket.create_connection(("127.0.0.1", router.port)))
            line.sendall(f"{head}\r\n\r\n{body}".encode())
        until(lambda: f"brood_workers {workers}\n".encode() in router.call("GET", "/metrics").body)
        before = cpu_seconds(router.program.pid)
        time.sleep(10)
        share = (cpu_seconds(router.program.pid) - before) / 10
        print_row(f"{workers:,}", f"{megabytes(router.program.pid):.0f}", f"{share:.1%}")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--ditef", type=absolute, help="the path of DiTEF's router program")
parser.add_argument("--seconds", type=float, default=4)
parser.add_argument("--rounds", type=int, default=3)
flags = parser.parse_args()

compare_queues(flags.ditef, flags.seconds, flags.rounds)
print_head(["waiting workers", "router's MB", "CPU"])
measure_idle(0)
measure_idle(10_000)
