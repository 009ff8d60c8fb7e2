"""An evaluator that trains by sleeping, at the samples a second of its first argument. It speaks
the protocol of rounds, with a network of about the size of a frame detector's. Its fitness rises
with the samples. While the file of its second argument exists, it is 1.2 times slower."""

import hashlib
import json
import math
import os
import random
import struct
import sys
import time
from pathlib import Path

FIRST_SAMPLES = 2000
WEIGHTS = 20_000
LAYERS = [
    {"kind": "image", "name": "image", "shape": [100, 100, 1], "sources": []},
    {"kind": "dense", "shape": [1, 1, 2], "sources": [0]},
]


def speed():
    is_slow = len(sys.argv) > 2 and os.path.exists(sys.argv[2])
    return float(sys.argv[1]) / (1.2 if is_slow else 1)


def bundle(kind, header, numbers):
    """Each is another blob, as its first number is random."""
    line = json.dumps(header | {"kind": kind, "format": 1}).encode()
    return line + b"\n" + struct.pack("f", random.random()) + bytes(4 * (numbers - 1))


def attach(request, blob):
    name = hashlib.sha256(blob).hexdigest()
    Path(request["outbox"], name).write_bytes(blob)
    return name


def header_of(request, blob):
    with Path(request["blobs"], blob).open("rb") as file:
        return json.loads(file.readline())


def run_round(request):
    plan = request["payload"]["round"]
    seconds = plan["seconds"] or plan["samples"] / speed()
    samples = max(1, round(seconds * speed()))
    time.sleep(seconds)
    start = header_of(request, request["payload"]["checkpoint"])
    counts = {key: start[key] for key in ("weights", "statistics")}
    counts["moments"] = 3 * counts["weights"]
    change = attach(
        request, bundle("round checkpoint", counts | {"steps": samples}, sum(counts.values()))
    )
    result = {"change": change, "samples": samples, "loss": 1}
    return {"result": result, "outbox": [change], "spent": [request["payload"]["checkpoint"]]}


def run_candidate(request):
    payload = request["payload"]
    own = 0 if payload.get("trained") else FIRST_SAMPLES
    samples = own
    if payload.get("trained"):
        samples = header_of(request, payload["start"])["description"]["samples"]
    seconds = (own + FIRST_SAMPLES / 10) / speed()
    time.sleep(seconds)
    header = {"description": {}, "layers": LAYERS, "outputs": [{"name": "output", "layer": 1}]}
    model = bundle("model", header, WEIGHTS)
    weights = attach(request, model + hashlib.sha256(model).hexdigest().encode())
    outcome = {"fitness": math.log10(samples) / 10, "metrics": {"samples": samples}}
    outcome |= {"samples": own, "seconds": seconds, "weights": weights}
    return {"result": {"outcomes": [outcome]}, "outbox": [weights]}


for line in sys.stdin:
    request = json.loads(line)
    answer = run_round if "round" in request["payload"] else run_candidate
    print(json.dumps(answer(request)), flush=True)
