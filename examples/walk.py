"""brood search examples/walk.json --run 'command=python3 examples/walk.py'"""

import json
import math
import sys

for line in sys.stdin:
    p = json.loads(line)["payload"]["parameters"]
    wobble = (50 * p["stride"] - 4) ** 2 + math.log10(p["damping"]) ** 2 + math.hypot(*p["lean"])
    wobble += abs(p["steps"] - 7) / 10 + (p["gait"] != "march") + (not p["arms"])
    print(json.dumps({"result": wobble}), flush=True)
