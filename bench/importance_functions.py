"""The functions of bench/importance.py. As a program, it is the evaluator of the one named."""

import json
import math
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Point = dict[str, Any]


@dataclass
class Function:
    parameters: dict[str, dict[str, Any]]
    value: Callable[[Point], float]
    noise: float = 0

    def draw(self, chance: random.Random) -> Point:
        return {
            name: chance.choice(declared["choices"])
            if "choices" in declared
            else chance.uniform(declared["min"], declared["max"])
            for name, declared in self.parameters.items()
        }


def real(low: float, high: float) -> dict[str, Any]:
    return {"type": "real", "min": low, "max": high}


def walk(p: Point) -> float:
    """As examples/walk.py, with the damping's logarithm as a parameter."""
    wobble = (50 * p["stride"] - 4) ** 2 + p["damping"] ** 2 + math.hypot(p["roll"], p["pitch"])
    return float(-wobble - abs(p["steps"] - 7) / 10 - (p["gait"] != "march") - (not p["arms"]))


FUNCTIONS = {
    "walk": Function(
        {
            "stride": real(0.02, 0.12) | {"start": 0.05},
            "damping": real(-3, 1),
            "steps": real(1, 12),
            "gait": {"type": "choice", "choices": ["shuffle", "march", "run"]},
            "arms": {"type": "choice", "choices": [False, True]},
            "roll": real(-0.3, 0.3),
            "pitch": real(-0.3, 0.3),
        },
        walk,
    ),
    "noisy_slopes": Function(
        {name: real(0, 1) for name in ["a", "b", "c", "idle", "idle_too"]},
        lambda p: 3 * p["a"] + 2 * p["b"] + p["c"],
        noise=0.3,
    ),
    "ishigami": Function(
        {name: real(-math.pi, math.pi) for name in ["x", "y", "z", "idle"]},
        lambda p: math.sin(p["x"]) * (1 + 0.1 * p["z"] ** 4) + 7 * math.sin(p["y"]) ** 2,
    ),
}

if __name__ == "__main__":
    function = FUNCTIONS[sys.argv[1]]
    for line in sys.stdin:
        payload = json.loads(line)["payload"]
        noise = random.Random(payload["seed"]).gauss(0, function.noise)
        print(json.dumps({"result": function.value(payload["parameters"]) + noise}), flush=True)
