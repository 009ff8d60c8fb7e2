"""Searches the same data under several limits on cost, and fetches each best model.

export BROOD_TOKEN=$(cat studies/.serve/token)
python3 examples/sweep.py http://localhost:8081 patches 5000 15000 50000
"""

import argparse
import json
import os
import time
import urllib.error
import urllib.request
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("url", help="of brood serve; its token comes from BROOD_TOKEN")
parser.add_argument("data", help="below its --data-root")
parser.add_argument("limits", type=int, nargs="+", help="in MACs")
parser.add_argument("--problem", default="ball_detector")
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--evaluations", type=int, help="stop sooner, after this many candidates")
flags = parser.parse_args()


def call(path: str, body: object = None) -> bytes:
    request = urllib.request.Request(
        f"{flags.url}/v1/studies{path}",
        json.dumps(body).encode() if body else None,
        {"Authorization": f"Bearer {os.environ.get('BROOD_TOKEN', '')}"},
    )
    try:
        with urllib.request.urlopen(request) as answer:
            return bytes(answer.read())
    except urllib.error.HTTPError as refusal:
        raise SystemExit(json.load(refusal)["detail"]) from None


names = {limit: f"sweep-{limit}" for limit in flags.limits}
stop = {"minutes": flags.minutes, "evaluations": flags.evaluations}
for limit, name in names.items():
    problem = {"name": flags.problem, "max_macs": limit}
    call("", {"name": name, "study": {"problem": problem, "data": flags.data, "stop": stop}})

for name in names.values():
    while (study := json.loads(call(f"/{name}")))["state"] not in ("ended", "failed"):
        time.sleep(1)
    if best := study.get("best"):
        Path(f"{name}.onnx").write_bytes(call(f"/{name}/individuals/{best['id']}/model"))
        print(f"{name}.onnx has the fitness {best['fitness']:.4f}")
    else:
        print(f"{name} has no model: {study.get('failure', 'its time was too short')}")
