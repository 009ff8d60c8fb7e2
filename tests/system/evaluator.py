"""An evaluator that behaves, or misbehaves, as its payload says."""

import hashlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path


def act(request):
    payload = request["payload"]
    if "mark" in payload:
        child = subprocess.Popen(["sleep", "600"]) if payload.get("spawn") else None
        with open(payload["mark"], "a") as file:
            print(child.pid if child else os.getpid(), file=file)
    while "gate" in payload and not Path(payload["gate"]).exists():
        time.sleep(0.01)
    if "fault" in payload:
        print("last words", file=sys.stderr, flush=True)
    match payload.get("fault"):
        case "error":
            return {"error": "no can do"}
        case "throw":
            raise ValueError("it broke")
        case "crash":
            os.abort()
        case "rubbish":
            print("loading model...", flush=True)
        case "hang":
            time.sleep(600)
        case "grow":
            ballast = b"x" * (400 << 20)
            time.sleep(len(ballast))
    if "reverse" in payload:
        blob = Path(request["blobs"], payload["reverse"]).read_bytes()[::-1]
        hash = hashlib.sha256(blob).hexdigest()
        Path(request["outbox"], hash).write_bytes(blob)
        return {"result": hash, "outbox": [hash]}
    if "blob" in payload:
        return {"result": Path(request["blobs"], payload["blob"]).read_text()}
    return {"result": {"echo": payload.get("echo"), "run": os.urandom(8).hex()}}


for line in sys.stdin:
    print(json.dumps(act(json.loads(line))), flush=True)
