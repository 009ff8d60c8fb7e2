"""Runs an exported controller in a simulator, without brood. The benchmarks use it too."""

import json
import shlex
import subprocess

import numpy as np

from tests.system.c_programs import CModel
from tests.system.harness import ROOT

GYMNASIUM_PYTHON = ROOT / ".conda/gymnasium/bin/python"


def gymnasium(*arguments):
    adapter = ROOT / "examples/gymnasium_simulator.py"
    return shlex.join([str(GYMNASIUM_PYTHON), str(adapter), *arguments])


def mean_return(source, simulator, seeds):
    """`source` is the C file."""
    model = CModel(source)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(shlex.split(simulator), text=True, **pipes) as program:

        def ask(**request):
            print(json.dumps(request), file=program.stdin, flush=True)
            return json.loads(program.stdout.readline())

        description = ask(describe=True)

        def action_of(observation, state):
            outputs = model.step(observation, state)
            if "choices" not in description:
                return outputs.tolist()
            choices = outputs.reshape(-1, description["choices"]).argmax(1).tolist()
            return choices if len(choices) > 1 else choices[0]

        answer = ask(reset=list(seeds))
        states = {i: np.zeros(model["STATE"], np.float32) for i in range(len(seeds))}
        total = 0.0
        while states:
            actions = {i: action_of(answer["observations"][i], states[i]) for i in states}
            answer = ask(step=[actions.get(i) for i in range(len(seeds))])
            total += sum(answer["rewards"][i] for i in states)
            states = {i: state for i, state in states.items() if not answer["done"][i]}
    return total / len(seeds)
