"""One server with 500 ended studies and 10 that run: its list, its memory and its slots."""

import shutil
import time
from pathlib import Path
from statistics import median

from bench.measuring import cpu_seconds, megabytes, new_lab, print_head, print_row
from tests.system.harness import ROOT, children_of, started_by, until

SECONDS = 40


def command_of(pid: int) -> str:
    return Path(f"/proc/{pid}/cmdline").read_text().split("\0")[1]


with new_lab() as lab:
    lab.run("render", "patches", "--patches=2000")
    lab.run("search", "patches", "--max-macs=10000", "--evaluations=10", "--out=one")
    for number in range(500):
        ignored = shutil.ignore_patterns("*.data", "start-weights")
        shutil.copytree(lab.folder / "one", lab.folder / f"lab/ended-{number}", ignore=ignored)
    server = lab.start("serve", "lab", "--port=0", "--data-root=.")
    api = server.dashboard()
    study = {"problem": {"name": "ball_detector", "max_macs": 10_000}, "data": "patches"}
    for number in range(10):
        api.ok("POST", "/v1/studies", {"name": f"running-{number}", "study": study})
    start = time.monotonic()
    api.get("/v1/studies")
    first_list = time.monotonic() - start
    until(lambda: all(api.get(f"/v1/studies/running-{n}").get("evaluations") for n in range(10)))

    producers = [pid for pid in started_by(server.pid) if command_of(pid) == "producer"]
    slots = [pid for pid in started_by(server.pid) if command_of(pid) == "evaluate"]
    start, before, loads = time.monotonic(), sum(map(cpu_seconds, slots)), []
    while time.monotonic() - start < SECONDS:
        cluster = api.get("/v1/studies/running-0/cluster")
        loads.append(cluster["busy"] / cluster["slots"])
        time.sleep(0.5)
    training = (sum(map(cpu_seconds, slots)) - before) / (time.monotonic() - start) / len(slots)
    done = [one["evaluations"] for one in api.get("/v1/studies") if one["state"] == "running"]
    memory = sum(map(megabytes, [server.pid, *producers, *children_of(server.pid)]))
    page = lab.spawn("node", ROOT / "bench/lab.js", f"{api.url}/?token={api.token}").result()

print_head(
    ["first list", "page usable", "MB", "slots busy", "cores training", "evaluations a study"]
)
print_row(
    f"{first_list:.2f} s",
    f"{median(page) / 1000:.2f} s",
    f"{memory:.0f}",
    f"{sum(loads) / len(loads):.0%}",
    f"{training:.0%}",
    f"{min(done)} to {max(done)}",
)
