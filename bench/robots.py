"""Simulated robots to tune: a few parameters, a noisy score, and a cliff near the best.

`python robots.py NAME SEED LOG` is an evaluator, which writes a line to LOG for each fall."""

import json
import math
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Parameters = dict[str, Any]


@dataclass
class Robot:
    parameters: dict[str, Parameters]
    score: Callable[[Parameters], float]  # If it does not fall.
    strain: Callable[[Parameters], float]  # It falls where this, with noise of 1, is above 0.
    noise: float
    fall_score: float | None  # With none, a fall is a failure.

    def start(self) -> Parameters:
        return {name: declared["start"] for name, declared in self.parameters.items()}

    def worth(self, parameters: Parameters) -> float:
        """The mean score. A failure is worth 0."""
        risk = math.erfc(-self.strain(parameters) / math.sqrt(2)) / 2
        return (1 - risk) * self.score(parameters) + risk * (self.fall_score or 0)

    def trial(self, parameters: Parameters, chance: random.Random) -> tuple[float | None, bool]:
        """Gives the result, and whether it fell."""
        if self.strain(parameters) + chance.gauss() > 0:
            return self.fall_score, True
        return self.score(parameters) + chance.gauss(0, self.noise), False

    def best_worth(self) -> float:
        chance, best = random.Random(1), self.start()
        for _ in range(60_000):
            other = dict(best)
            for name in chance.sample(list(other), 2):
                other[name] = nudged(self.parameters[name], other[name], chance)
            best = max(best, other, key=self.worth)
        return self.worth(best)


def nudged(declared: Parameters, value: Any, chance: random.Random) -> Any:
    if "min" not in declared:
        return chance.choice(declared.get("choices", [False, True]))
    step = (declared["max"] - declared["min"]) * chance.gauss() * 10 ** chance.uniform(-3, -0.5)
    value = min(max(value + step, declared["min"]), declared["max"])
    return round(value) if declared["type"] == "integer" else value


def real(low: float, high: float, start: float, **more: object) -> Parameters:
    return {"type": "real", "min": low, "max": high, "start": start, **more}


def bump(*distances: float) -> float:
    return math.exp(-sum(distance**2 for distance in distances) / 2)


KICK = Robot(
    {
        "swing": real(0.1, 0.5, 0.22),
        "lean": real(-0.2, 0.2, 0.0),
        "height": real(0.01, 0.06, 0.04),
        "wait": real(0.05, 0.6, 0.2),
        "gain": real(0.1, 10, 1, log=True),
    },
    lambda p: (
        14
        * p["swing"]
        * bump(
            (p["height"] - 0.028) / 0.03,
            (p["lean"] - 0.2 * p["swing"]) / 0.2,
            (p["wait"] - 0.33) / 0.4,
            math.log(p["gain"] / 2) / 3,
        )
    ),
    lambda p: (p["swing"] - 0.4 * p["lean"] - 0.3) / 0.008,
    noise=0.3,
    fall_score=0,
)

WALK = Robot(
    {
        "stride": real(0.02, 0.12, 0.055),
        "rate": real(1.5, 5, 3),
        "lift": real(0.005, 0.04, 0.015),
        "sway": real(0, 0.05, 0.03),
        "hip": real(0.2, 0.27, 0.245),
        "pitch": real(-0.1, 0.2, 0.02),
        "arms": real(0, 1, 0.3),
        "support": real(0.1, 0.5, 0.35),
    },
    lambda p: (
        math.tanh(4.2 * p["stride"] * p["rate"])
        * bump(
            (p["lift"] - 0.3 * p["stride"]) / 0.025,
            (p["sway"] - 0.018) / 0.04,
            (p["hip"] - 0.23) / 0.06,
            (p["pitch"] - 0.08) / 0.25,
            (p["arms"] - 0.6) / 1.5,
            (p["support"] - 0.25) / 0.5,
            (p["rate"] - 3.3) / 3,
        )
    ),
    lambda p: (p["stride"] * p["rate"] - 0.29) / 0.006,
    noise=0.07,
    fall_score=0,
)

GET_UP = Robot(
    {
        **{f"time_{i}": real(0.2, 1.2, 0.8) for i in range(5)},
        **{f"bend_{i}": real(-1, 1, 0) for i in range(4)},
        "side": {"type": "choice", "choices": ["left", "both", "right"], "start": "left"},
        "swing": {"type": "flag", "start": False},
        "steps": {"type": "integer", "min": 1, "max": 8, "start": 5},
    },
    lambda p: (
        10
        - sum(p[f"time_{i}"] + 0.12 / p[f"time_{i}"] for i in range(5))
        - sum((p[f"bend_{i}"] - best) ** 2 for i, best in enumerate([0.5, -0.3, 0.1, 0.7]))
        + 0.5 * (p["side"] == "both")
        + 0.3 * p["swing"]
        - 0.05 * (p["steps"] - 3) ** 2
    ),
    lambda p: (1.1 - p["time_1"] - p["time_2"]) / 0.03,
    noise=0.4,
    fall_score=None,
)


def joints_score(p: Parameters) -> float:
    """Each joint's best gain depends on its neighbour's, and the first ones matter most."""
    gains: list[float] = [p[f"gain_{i:02}"] for i in range(20)]
    off = [gain - 0.5 - 0.35 * math.sin(2.4 * i + 1) for i, gain in enumerate(gains)]
    return 1 / (1 + sum(2.5 * 0.8**i * (off[i] + 0.5 * off[i - 1]) ** 2 for i in range(20)))


JOINTS = Robot(
    {f"gain_{i:02}": real(0, 1, 0.5) for i in range(20)},
    joints_score,
    lambda p: max(p["gain_00"] + p["gain_03"] - 1.72, 0.1 - p["gain_04"]) / 0.02,
    noise=0.07,
    fall_score=0,
)

ROBOTS = {"kick": KICK, "walk": WALK, "get_up": GET_UP, "joints": JOINTS}


def evaluate(robot: Robot, chance: random.Random, log: Path) -> None:
    with log.open("w", buffering=1) as falls:
        for line in sys.stdin:
            result, fell = robot.trial(json.loads(line)["payload"]["parameters"], chance)
            falls.write("fell\n" * fell)
            print(
                json.dumps({"error": "fell"} if result is None else {"result": result}), flush=True
            )


if __name__ == "__main__":
    evaluate(ROBOTS[sys.argv[1]], random.Random(int(sys.argv[2])), Path(sys.argv[3]))
