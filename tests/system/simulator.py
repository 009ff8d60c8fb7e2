"""A quick simulator: a point must be steered to 0 in twelve steps. Its flags make it misbehave."""

import argparse
import json
import pathlib
import random
import sys
import time

parser = argparse.ArgumentParser()
parser.add_argument("--name", default="point")
parser.add_argument("--fault")
parser.add_argument("--sound-resets", type=int, default=0, help="of all its processes")
parser.add_argument("--unit", type=float, default=1)
parser.add_argument("--agents", type=int, default=1, help="which it describes all together")
flags = parser.parse_args()
log = pathlib.Path("episodes.log")
points, steps, is_faulty = [], 0, False


def observations():
    return [point and [flags.unit * (x + 50) for x in point] for point in points]


def step(actions):
    moves = [[action] if isinstance(action, int) else action for action in actions]
    for i, move in enumerate(moves):
        points[i] = move and [x + 0.2 * (one - 1) for x, one in zip(points[i], move, strict=True)]
    rewards = [point and -sum(map(abs, point)) for point in points]
    done = [steps == 12] * len(points)
    answer = {"observations": observations(), "rewards": rewards, "done": done}
    match flags.fault if is_faulty else None:
        case "crash":
            sys.exit("the wheel came off")
        case "hang":
            time.sleep(1000)
        case "chatter":
            print("stepping...")
        case "short":
            rewards.pop()
        case "endless":
            answer["done"] = [False] * len(points)
        case "nan":
            answer["rewards"] = [float("nan")] * len(points)
        case "rare_nan" if len(points) > 2 and first_seeds[0] == first_seeds[2]:
            answer["observations"][0] = [float("nan")]
    return answer


for line in sys.stdin:
    request = json.loads(line)
    if "describe" in request:
        agents = flags.agents
        answer = {"name": flags.name, "agents": agents, "observations": agents, "choices": 3}
    elif "reset" in request:
        first_seeds, steps = request["reset"], 0
        with log.open("a") as file:
            print(json.dumps(first_seeds), file=file)
        is_faulty = flags.fault and len(log.read_text().splitlines()) > flags.sound_resets
        draws = [random.Random(seed) for seed in first_seeds]
        points = [[draw.uniform(-1, 1) for _ in range(flags.agents)] for draw in draws]
        answer = {"observations": observations()}
    else:
        steps += 1
        answer = step(request["step"])
    print(json.dumps(answer), flush=True)
