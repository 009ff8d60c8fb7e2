"""EXAMM on the coal burners: its forecasts, and the paper's scaling test."""

import argparse
import json
from statistics import median
from typing import Any

from bench.measuring import absolute, cpu_seconds, new_lab, print_head, print_row
from bench.searching import each_seed
from tests.system.harness import ROOT, until

EXAMPLE = ROOT / "examples/series-examm.json"


def forecasts() -> None:
    print_head(["seed", "graphs", "weights", "validation MSE", "test MSE"])
    study = json.loads(EXAMPLE.read_text())
    study["problem"]["horizon"] = flags.horizon
    with new_lab() as lab:
        words = [lab.study_file(**study), "--data", flags.burners, "--minutes", flags.minutes]
        for result in each_seed(flags.seeds, *words):
            validation, test = result["best"]["metrics"], result["test"]
            errors = [f"{split['mse']:.6f}" for split in (validation, test)]
            print_row(result["seed"], f"{result['evaluations']:,}", validation["weights"], *errors)
    for name in ("lagged_linear", "linear", "persistence"):
        print_row(name, "", "", *(f"{split[f'{name}_mse']:.6f}" for split in (validation, test)))


def scale_once(islands: int, place: str, seed: int) -> tuple[float, float]:
    """Genomes a second, and the producer's microseconds for each, without its loading the data."""
    study: dict[str, Any] = json.loads(EXAMPLE.read_text())
    study["problem"]["epochs"] = 0
    study["algorithm"] |= {"islands": islands, "members": 64, "breed_on": place}
    study["algorithm"]["fitted_island"] = False  # As in the paper, all islands are alike.
    study |= {"data": str(flags.burners), "seed": seed, "stop": {}}
    with new_lab() as lab:
        (lab.folder / "study.json").write_text(json.dumps(study))
        router = lab.router()
        lab.start("worker", router.url, "--nice=0")
        producer = lab.start("producer", router.url, "study.json", "--port=0")
        dashboard = producer.dashboard()
        loading = cpu_seconds(producer.pid)
        done = until(lambda: (now := dashboard.get("/v1/study"))["evaluations"] >= 10_000 and now)
        used = cpu_seconds(producer.pid) - loading
    return done["evaluations"] / done["seconds"], 1e6 * used / done["evaluations"]


def scaling() -> None:
    print_head(["islands", "bred on", "genomes a second", "producer's µs a genome"])
    for islands in (1, 4, 16, 64):
        places = ("workers", "producer")
        rounds = [[scale_once(islands, place, seed) for place in places] for seed in (1, 2, 3)]
        for place, runs in zip(places, zip(*rounds, strict=True), strict=True):
            print_row(islands, place, *(f"{median(one):,.0f}" for one in zip(*runs, strict=True)))


PARTS = {part.__name__: part for part in (forecasts, scaling)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("burners", type=absolute)
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--seeds", type=int, default=3)
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--horizon", type=int, default=1, help="of the forecasts")
flags = parser.parse_args()
for part in flags.parts:
    PARTS[part]()
