"""examples/perceptron.json on MNIST: its time to 98%, what two ranks gain, and what grains cost."""

import argparse
import gzip
import struct
import time
from pathlib import Path
from statistics import median
from typing import Any

from bench.measuring import absolute, new_lab, print_head, print_row
from tests.system.harness import ROOT, Lab


def train(lab: Lab, data: Path, *words: object) -> Any:
    return lab.start("train", ROOT / "examples/perceptron.json", data, *words, "--json").result(900)


def first_images(lab: Lab, count: int) -> Path:
    folder = Path(lab.folder, f"first-{count}")
    folder.mkdir()
    for name, header, size in [
        ("train-images-idx3-ubyte", 16, 784),
        ("train-labels-idx1-ubyte", 8, 1),
    ]:
        whole = gzip.decompress((flags.mnist / f"{name}.gz").read_bytes())
        part = whole[:4] + struct.pack(">I", count) + whole[8 : header + count * size]
        (folder / name).write_bytes(part)
    return folder


def accuracy(lab: Lab) -> None:
    print_head(
        ["seed", "ranks", "seconds", "images a second", "validation", "test", "parameters a rank"]
    )
    for seed in (1, 2, 3):
        for ranks in (1, 2):
            start = time.monotonic()
            result = train(lab, flags.mnist, "--ranks", ranks, "--seed", seed)
            print_row(
                seed,
                ranks,
                f"{time.monotonic() - start:.0f}",
                f"{result['samples_per_second']:,.0f}",
                *(f"{result[split]['accuracy']:.2%}" for split in ("validation", "test")),
                " and ".join(f"{rank['parameters']:,}" for rank in result["ranks"]),
            )


def grains(lab: Lab) -> None:
    print_head(
        ["batch", "grain", "images a second", "two ranks", "gain", "messages", "computing", "idle"]
    )
    for batch, images in [(128, 6000), (1, 600)]:
        data = first_images(lab, images)
        for grain in (2, 4, 8, 16, 32, 64, 128, 0):
            words = ["--epochs=1", "--batch-size", batch, "--grain", grain]
            rounds = [
                [train(lab, data, *words, "--ranks", n) for n in (1, 2)]
                for _ in range(flags.rounds)
            ]
            one, two = (median(runs[i]["samples_per_second"] for runs in rounds) for i in (0, 1))
            ranks = rounds[0][1]["ranks"]
            total = {name: sum(rank[name] for rank in ranks) for name in ranks[0]}
            seconds = sum(value for name, value in total.items() if name.endswith("_seconds"))
            print_row(
                batch,
                grain or "half a layer",
                f"{one:,.0f}",
                f"{two:,.0f}",
                f"{two / one:.2f}×",
                f"{total['forward_messages'] + total['backward_messages']:,}",
                *(f"{total[f'{name}_seconds'] / seconds:.0%}" for name in ("computing", "idle")),
            )


PARTS = {part.__name__: part for part in (accuracy, grains)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("mnist", type=absolute)
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--rounds", type=int, default=3, help="for each grain")
flags = parser.parse_args()
for part in flags.parts:
    with new_lab() as lab:
        PARTS[part](lab)
