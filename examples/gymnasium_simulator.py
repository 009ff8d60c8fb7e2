"""Any Gymnasium environment as brood's simulator. A second argument is JSON for gymnasium.make.

brood search --simulator 'python3 examples/gymnasium_simulator.py LunarLander-v3' --minutes 3
"""

import json
import os
import sys
from typing import Any

import gymnasium
import numpy
from gymnasium.spaces import Box, Discrete

# What an environment prints goes to stderr, so that it is not taken for an answer.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

if len(sys.argv) < 2:
    sys.exit("name an environment, such as CartPole-v1")
name, options = sys.argv[1], json.loads(sys.argv[2]) if sys.argv[2:] else {}
environments = [gymnasium.make(name, **options)]
seen, actions = environments[0].observation_space, environments[0].action_space
if not isinstance(seen, Box) or not isinstance(actions, (Box, Discrete)):
    sys.exit(f"{name} needs a Box of observations, and a Box or a Discrete of actions")
first_choice = int(actions.start) if isinstance(actions, Discrete) else None


def describe() -> dict[str, Any]:
    description = {"name": name, "observations": seen.low.size}
    if isinstance(actions, Discrete):
        return description | {"choices": int(actions.n)}
    return description | {
        "low": actions.low.ravel().tolist(),
        "high": actions.high.ravel().tolist(),
    }


def reset(seeds: list[int]) -> dict[str, Any]:
    while len(environments) < len(seeds):
        environments.append(gymnasium.make(name, **options))
    starts = [environments[i].reset(seed=seed)[0] for i, seed in enumerate(seeds)]
    return {"observations": [start.ravel().tolist() for start in starts]}


def step(chosen: list[Any]) -> dict[str, Any]:
    observations: list[Any] = [None] * len(chosen)
    rewards, done = [0.0] * len(chosen), [True] * len(chosen)
    for i, action in enumerate(chosen):
        if action is None:
            continue
        if first_choice is None:
            action = numpy.array(action, actions.dtype).reshape(actions.shape)
        else:
            action += first_choice
        observation, reward, terminated, truncated, _ = environments[i].step(action)
        observations[i], rewards[i] = observation.ravel().tolist(), float(reward)
        done[i] = bool(terminated or truncated)
    return {"observations": observations, "rewards": rewards, "done": done}


for line in sys.stdin:
    request = json.loads(line)
    if "step" in request:
        answer = step(request["step"])
    else:
        answer = reset(request["reset"]) if "reset" in request else describe()
    answers.write(json.dumps(answer) + "\n")
    answers.flush()
