"""How fast and how well a frame detector trains on one thread, in turn with another build of brood.

The table `speed` uses the first DATA and has PyTorch too. The table `quality` uses each DATA.
"""

import argparse
import copy
import json
import subprocess
from pathlib import Path
from statistics import mean, median
from typing import Any

from bench.measuring import absolute, new_lab, print_head, print_row
from tests.system.harness import BROOD, ROOT

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("other", type=absolute, help="the other build's bin/brood")
parser.add_argument("genome", type=absolute, help="a frame detector with strides and no pooling")
parser.add_argument("data", type=absolute, nargs="+", help="JPEG frames in Ultralytics' layout")
parser.add_argument("--table", choices=["speed", "quality"], help="by default both")
parser.add_argument("--rounds", type=int, default=3, help="of each speed")
parser.add_argument("--epochs", type=int, default=64, help="of each training for its quality")
flags = parser.parse_args()
genome = json.loads(flags.genome.read_text())

# What keeps brood and PyTorch to an instruction set, as words for env.
INSTRUCTION_SETS = {
    "AVX-512": [],
    "AVX2": [
        f"LD_PRELOAD={ROOT}/build/bench/libbrood-only-avx2.so",
        "ATEN_CPU_CAPABILITY=avx2",
        "ONEDNN_MAX_CPU_ISA=AVX2",
    ],
}
if "avx512f" not in Path("/proc/cpuinfo").read_text():
    del INSTRUCTION_SETS["AVX-512"]


def widened(factor: float) -> Any:
    wide = copy.deepcopy(genome)
    for layer in wide["convolution_layers"] + wide["frames"]["joins"]:
        layer["filters"] = round(factor * layer["filters"])
    return wide


def train(program: list[Any], genes: Any, data: Path, *words: str) -> Any:
    with new_lab() as lab:
        (lab.folder / "genome.json").write_text(json.dumps(genes))
        words = ("--max-macs=1000000000", "--out=model.onnx", "--json", *words)
        return lab.spawn(*program, "train", "genome.json", data, *words).result(3600)


def pytorch_rate(environment: list[str], genes: Any, classes: int) -> float:
    peer = [ROOT / ".conda/pytorch/bin/python", ROOT / "bench/pytorch_peer.py"]
    words = ["env", *environment, *peer, flags.data[0], classes]
    return float(
        subprocess.check_output([str(word) for word in words], input=json.dumps(genes), text=True)
    )


def crop_macs(genes: Any, frame_macs: int) -> float:
    """The input of a genome has sides that are multiples of 32, and frames are taken for 4:3."""
    frames = genes["frames"]
    width, height = (32 * round(frames["input_width"] * side / 32) for side in (1, 0.75))
    return float(frame_macs * frames["crop"] ** 2 / (width * height))


def ratio_of(rates: list[float], others: list[float]) -> str:
    ratios = [rate / other for rate, other in zip(rates, others, strict=True)]
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def print_speed(name: str, environment: list[str], factor: float) -> None:
    genes = widened(factor)
    epochs = f"--epochs={round(8 / factor)}"
    runs = [(flags.other, 32), (BROOD, 32), (BROOD, 8)]
    rounds = [
        [
            train(
                ["env", *environment, program], genes, flags.data[0], epochs, f"--batch-size={size}"
            )
            for program, size in runs
        ]
        for _ in range(flags.rounds)
    ]
    other, own, small = (
        [one["samples_per_second"] for one in run] for run in zip(*rounds, strict=True)
    )
    result = rounds[0][1]
    classes = sum(key.startswith("ap50_") for key in result["validation"])
    peak = float(subprocess.check_output([BROOD.with_name("brood-peak"), name]))
    # Forwards and backwards, each MAC is six operations.
    share = 6 * crop_macs(genes, result["macs"]) * median(own) / (peak * 1e9)
    rates = [pytorch_rate(environment, genes, classes), median(other), median(own)]
    cells = [f"{rate:,.0f}" for rate in rates] + [ratio_of(own, other), ratio_of(small, own)]
    print_row(f"{name}, {factor:g} times the width", *cells, f"{share:.0%} of {peak:.0f} GFLOP/s")


def print_quality(data: Path) -> None:
    cells = []
    for program in (flags.other, BROOD):
        results = [
            train([program], genome, data, f"--epochs={flags.epochs}", f"--seed={seed}")
            for seed in (1, 2, 3)
        ]
        scores = [result["validation"]["map50"] for result in results]
        cells.append(f"{mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})")
    print_row(f"`{data.name}`", *cells)


if flags.table != "quality":
    builds = ["PyTorch", "the other build", "this one", "over the other"]
    print_head(["crops a second", *builds, "batches of 8 over 32", "share of the peak"])
    for name, environment in INSTRUCTION_SETS.items():
        for factor in (1, 2.5):
            print_speed(name, environment, factor)
if flags.table != "speed":
    print_head(["validation mAP50, mean of three seeds", "the other build", "this one"])
    for data in flags.data:
        print_quality(data)
