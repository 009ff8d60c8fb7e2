"""Two agents each hold one end of a beam, with a ball on it. They must bring the beam to the
height 0, and the ball to its middle. Each sets how fast its own end rises.

brood search --simulator 'python3 examples/two_lifters.py' --steps 300000
"""

import json
import random
import sys
from typing import Any

SECONDS, STEPS = 0.1, 60


class Beam:
    def __init__(self, seed: int) -> None:
        draw = random.Random(seed).uniform
        self.left = draw(-1, 1)
        self.right = self.left + draw(-0.1, 0.1)
        self.ball, self.speed = draw(-0.6, 0.6), draw(-0.3, 0.3)  # The ends are at -1 and 1.
        self.steps = 0

    def observation(self) -> list[float]:
        """Each agent sees its height, and the slope, the ball and its speed towards itself."""
        slope = (self.right - self.left) / 2
        left = [self.left, -slope, -self.ball, -self.speed]
        return [*left, self.right, slope, self.ball, self.speed]

    def step(self, action: list[float]) -> tuple[list[float], float, bool]:
        self.left += SECONDS * action[0]
        self.right += SECONDS * action[1]
        self.speed -= SECONDS * 7 * (self.right - self.left) / 2
        self.ball += SECONDS * self.speed
        self.steps += 1
        reward = 1 / (1 + 2 * abs(self.ball) + abs(self.left + self.right))
        return self.observation(), reward, abs(self.ball) > 1 or self.steps == STEPS


beams: list[Beam] = []
for line in sys.stdin:
    request = json.loads(line)
    answer: dict[str, Any]
    if "describe" in request:
        answer = {"name": "lifters", "agents": 2, "observations": 4, "low": [-0.5], "high": [0.5]}
    elif "reset" in request:
        beams = [Beam(seed) for seed in request["reset"]]
        answer = {"observations": [beam.observation() for beam in beams]}
    else:
        results = [
            (None, 0, True) if action is None else beams[i].step(action)
            for i, action in enumerate(request["step"])
        ]
        answer = {
            key: [result[i] for result in results]
            for i, key in enumerate(["observations", "rewards", "done"])
        }
    print(json.dumps(answer), flush=True)
