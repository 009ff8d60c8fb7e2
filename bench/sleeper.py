"""An evaluator for bench/scale.py, which sleeps about the seconds of its argument for each task."""

import json
import random
import sys
import time

for _ in sys.stdin:
    start = time.monotonic()
    time.sleep(float(sys.argv[1]) * random.uniform(0.8, 1.2))
    outcome = {"fitness": random.random(), "metrics": {"start": start, "end": time.monotonic()}}
    print(json.dumps({"result": {"outcomes": [outcome]}}), flush=True)
