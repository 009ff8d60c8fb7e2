"""An evaluator that behaves, or misbehaves, as its payload says."""

import getpass
import hashlib
import json
import mmap
import os
import subprocess
import sys
import time
from pathlib import Path


def spawn(how):
    """A daemon has a session of its own, and its parent has exited."""
    if how == "daemon":
        return int(subprocess.check_output("setsid sleep 600 >/dev/null & echo $!", shell=True))
    return subprocess.Popen(["sleep", "600"], start_new_session=how == "session").pid


def act(request):
    payload = request["payload"]
    if "mark" in payload:
        pid = spawn(payload["spawn"]) if "spawn" in payload else os.getpid()
        with open(payload["mark"], "a") as file:
            print(pid, file=file)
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
        case "prompt":
            getpass.getpass()
        case "grow":
            ballast = b"x" * (400 << 20)
            time.sleep(len(ballast))
        case "grow shared":
            ballast = mmap.mmap(-1, 400 << 20)
            for page in range(0, len(ballast), mmap.PAGESIZE):
                ballast[page] = 1
            time.sleep(len(ballast))
    if "map" in payload:
        with open(payload["map"]) as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
            sum(data[:: mmap.PAGESIZE])
            time.sleep(0.3)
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
