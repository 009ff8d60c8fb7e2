"""pycma's side of bench/controllers.py. It runs beside Gymnasium, and prints a line of JSON."""

import json
import sys
import time
from typing import Any

import cma
import gymnasium
import numpy

HIDDEN, EPISODES = 8, 3
name = sys.argv[1]
budget, seed, first_unseen_seed = map(int, sys.argv[2:])
environment = gymnasium.make(name)
actions = environment.action_space
has_choices = isinstance(actions, gymnasium.spaces.Discrete)
inputs = environment.observation_space.shape[0]
outputs = int(actions.n) if has_choices else actions.shape[0]
sizes = numpy.cumsum([HIDDEN * inputs, HIDDEN, outputs * HIDDEN, outputs])
steps = 0


def mean_return(point: Any, seeds: range) -> float:
    global steps
    first, first_biases, second, second_biases = numpy.split(point, sizes[:-1])
    first, second = first.reshape(HIDDEN, inputs), second.reshape(outputs, HIDDEN)
    total = 0.0
    for episode_seed in seeds:
        observation, _ = environment.reset(seed=episode_seed)
        terminated = truncated = False
        while not (terminated or truncated):
            sums = second @ numpy.tanh(first @ observation + first_biases) + second_biases
            # These environments' ranges are symmetric.
            action = int(sums.argmax()) if has_choices else numpy.tanh(sums) * actions.high
            observation, reward, terminated, truncated, _ = environment.step(action)
            total += reward
            steps += 1
    return total / len(seeds)


strategy = cma.CMAEvolutionStrategy(numpy.zeros(sizes[-1]), 0.5, {"seed": seed, "verbose": -9})
random = numpy.random.default_rng(seed)
start = time.monotonic()
while steps < budget:
    first_seed = int(random.integers(10**6, 10**9))
    points = strategy.ask()
    shared = range(first_seed, first_seed + EPISODES)
    strategy.tell(points, [-mean_return(point, shared) for point in points])
figures = {"steps": steps, "seconds": time.monotonic() - start}
unseen = range(first_unseen_seed, first_unseen_seed + 100)
print(json.dumps(figures | {"return": mean_return(strategy.mean, unseen)}))
