"""What unlabelled frames, `brood label`, the ranking of wrong labels and `brood compare` are worth,
on real sets whose labels are partly hidden."""

import argparse
import csv
import random
import shutil
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from statistics import mean, median
from typing import Any

from bench.detecting import MAX_MACS, frames_of, map50_of, model_of, scored, searched, study_of
from bench.measuring import absolute, new_lab, print_head, print_row
from bench.simulated_detectors import SimulatedDetectors
from tests.system.harness import Lab

TABLES = ["tenth", "halls", "choice", "planted", "compare"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("out", type=absolute, help="as for the benchmark frames, whose runs it shares")
parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
parser.add_argument("--minutes", type=float, default=3)
parser.add_argument("--seeds", type=int, default=3)
parser.add_argument("--first-seed", type=int, default=1)
parser.add_argument("--pairs", type=int, default=100, help="of simulated detectors, of each kind")
flags = parser.parse_args()
SEEDS = range(flags.first_seed, flags.first_seed + flags.seeds)


def images_in(name: str, split: str) -> list[Path]:
    """In the order of their recordings and frames."""
    files = (frames_of(name, flags.out) / "images" / split).rglob("*.*")
    return sorted(files, key=lambda file: (file.parent, len(file.name), file.name))


def labels_of(name: str, image: Path) -> Path:
    whole = frames_of(name, flags.out)
    return whole / "labels" / image.relative_to(whole / "images").with_suffix(".txt")


def subset(name: str, title: str, images: Iterable[Path], with_labels: bool = True) -> Path:
    whole, folder = frames_of(name, flags.out), Path(flags.out, f"{name}-{title}-data")
    shutil.rmtree(folder, ignore_errors=True)
    for image in images:
        for file in [image, labels_of(name, image)] if with_labels else [image]:
            copy = folder / file.relative_to(whole)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
    if with_labels:
        shutil.copy(whole / "data.yaml", folder)
    return folder


def with_training_frames(name: str, title: str, images: list[Path]) -> Path:
    return subset(name, title, [*images, *images_in(name, "val"), *images_in(name, "test")])


def search(name: str, title: str, data: Path, seed: int, *words: object) -> float:
    study = study_of(flags.out, name, flags.minutes, seed, title)
    return searched(study, data, MAX_MACS[name], flags.minutes, seed, *words)


def over_seeds(run: Callable[..., float], *arguments: object) -> float:
    return median(run(*arguments, seed) for seed in SEEDS)


def tenth_and_rest(name: str) -> tuple[list[Path], list[Path]]:
    train = images_in(name, "train")
    return train[::10], [image for i, image in enumerate(train) if i % 10 != 0]


def with_a_tenth(name: str, is_taught: bool, seed: int) -> float:
    tenth, rest = tenth_and_rest(name)
    data = with_training_frames(name, "tenth", tenth)
    if not is_taught:
        return search(name, "tenth", data, seed)
    return search(name, "taught", data, seed, "--unlabelled", subset(name, "rest", rest, False))


def with_all_labels(name: str, seed: int) -> float:
    return search(name, "search", frames_of(name, flags.out), seed)


def print_tenth() -> None:
    print_head(
        ["set", "a tenth of the labels", "and the rest `--unlabelled`", "all labels", "gap closed"]
    )
    for name in ("msl", "pcb"):
        few, taught = over_seeds(with_a_tenth, name, False), over_seeds(with_a_tenth, name, True)
        full = over_seeds(with_all_labels, name)
        figures = [f"{one:.3f}" for one in (few, taught, full)]
        print_row(f"`{name}`", *figures, f"{(taught - few) / (full - few):.0%}")


def on_second_halves(name: str, is_taught: bool, seed: int) -> float:
    first: list[Path] = []
    second: list[Path] = []
    for _, group in groupby(images_in(name, "test"), key=lambda image: image.parent):
        recording = list(group)
        first += recording[: len(recording) // 2]
        second += recording[len(recording) // 2 :]
    data = subset(name, "halves", [*images_in(name, "train"), *images_in(name, "val"), *second])
    if is_taught:
        return search(
            name, "halls", data, seed, "--unlabelled", subset(name, "first", first, False)
        )
    with_all_labels(name, seed)
    return map50_of(model_of(study_of(flags.out, name, flags.minutes, seed)), data)


def print_halls() -> None:
    print_head(["set", "without", "with the first halves `--unlabelled`", "gain"])
    for name in ("nao", "msl"):
        plain, taught = (over_seeds(on_second_halves, name, one) for one in (False, True))
        print_row(f"`{name}`", f"{plain:.3f}", f"{taught:.3f}", f"{taught - plain:+.3f}")


def with_forty_more(name: str, is_chosen: bool, seed: int) -> float:
    """The study of a tenth of the labels trains on, for a twelfth of its time."""
    with_a_tenth(name, False, SEEDS[0])
    study = study_of(flags.out, name, flags.minutes, SEEDS[0], "tenth")
    tenth, rest = tenth_and_rest(name)
    more = [rest[int((i + seed / 7 % 1) * len(rest) / 40)] for i in range(40)]
    if is_chosen:
        pool = subset(name, "rest", rest, False)
        with new_lab() as lab:
            rows = csv.DictReader(lab.run("label", study, pool, "--out=chosen").out.splitlines())
        more = [frames_of(name, flags.out) / Path(row["source"]).relative_to(pool) for row in rows]
    title = "chosen" if is_chosen else "even"
    data = with_training_frames(name, title, tenth + more)

    def make_model(lab: Lab, model: Path) -> Any:
        words = ["--minutes", flags.minutes / 12, "--workers=2", "--seed", seed, "--out", model]
        return lab.start("train", study, data, *words, "--json").result()

    return scored(study_of(flags.out, name, flags.minutes, seed, title), data, make_model)


def print_choice() -> None:
    print_head(["set", "40 evenly spaced frames", "40 from `brood label`", "gain"])
    for name in ("msl", "pcb"):
        even, chosen = (over_seeds(with_forty_more, name, one) for one in (False, True))
        print_row(f"`{name}`", f"{even:.3f}", f"{chosen:.3f}", f"{chosen - even:+.3f}")


def plant_error(file: Path, kind: int, draw: random.Random) -> tuple[float, ...]:
    """Removes a box, moves it by its size, or changes its class. Gives the box as it was."""
    lines = file.read_text().splitlines()
    label, *numbers = lines.pop(draw.randrange(len(lines))).split()
    x, y, width, height = map(float, numbers)
    if kind == 1:
        lines.append(f"{label} {x + (width if x < 0.5 else -width)} {y} {width} {height}")
    if kind == 2:
        lines.append(f"{(int(label) + draw.randrange(1, 4)) % 4} {x} {y} {width} {height}")
    file.write_text("".join(f"{line}\n" for line in lines))
    return x, y, width, height


def points_at(row: dict[str, str], box: tuple[float, ...]) -> bool:
    x, y, width, height = box
    return any(
        abs(float(row[f"{side}x"]) - x) < 1.1 * width
        and abs(float(row[f"{side}y"]) - y) < height / 2
        for side in ("", "found_")
        if row[f"{side}x"]
    )


def planted_errors_found(seed: int) -> int:
    draw = random.Random(seed)
    whole = frames_of("nao", flags.out)
    data = with_training_frames("nao", "planted", images_in("nao", "train"))
    labelled = [
        one for one in images_in("nao", "train") if labels_of("nao", one).read_text().strip()
    ]
    errors = {
        str(image.relative_to(whole)): plant_error(
            data / labels_of("nao", image).relative_to(whole), i % 3, draw
        )
        for i, image in enumerate(draw.sample(labelled, 15))
    }
    search("nao", "planted", data, seed)
    model = model_of(study_of(flags.out, "nao", flags.minutes, seed, "planted"))
    with new_lab() as lab:
        lab.run("evaluate", model, data, "--split=train", "--mistakes=wrong")
        rows = list(
            csv.DictReader((lab.folder / "wrong/suspect-labels.csv").read_text().splitlines())
        )
    return len(
        {
            row["file"]
            for row in rows[:30]
            if row["file"] in errors and points_at(row, errors[row["file"]])
        }
    )


def print_planted() -> None:
    found = [planted_errors_found(seed) for seed in SEEDS]
    print_head(["errors planted in `nao`", "among the first 30", "by seed"])
    print_row(15, median(found), ", ".join(map(str, found)))


def print_compare() -> None:
    images = images_in("msl", "test")
    data = subset("msl", "test", images)
    detectors = SimulatedDetectors([labels_of("msl", image) for image in images])

    def compare(skills: tuple[float, float], pair: int) -> Any:
        with new_lab() as lab:
            for side, skill in enumerate(skills):
                detectors.write(lab.folder / f"side{side}", skill, seed=2 * pair + side)
            return lab.start("compare", "side0", "side1", data, "--json").result()

    # The skill that is worth 0.05 is found on other pairs than those that are counted.
    better = 0.5 * 0.05 / mean(compare((0, 0.5), -pair)["difference"] for pair in range(1, 9))
    print_head(["simulated pairs", "mean difference", "a winner is named", "the wrong one"])
    for title, skill in {"equal": 0.0, "apart": better}.items():
        results = [compare((0, skill), pair) for pair in range(flags.pairs)]
        second, first = (
            sum(one["low"] > 0 for one in results),
            sum(one["high"] < 0 for one in results),
        )
        difference = mean(one["difference"] for one in results)
        wrong = first + (second if skill == 0 else 0)
        print_row(title, f"{difference:+.3f}", f"{first + second} of {flags.pairs}", wrong)


for table, show in zip(
    TABLES, (print_tenth, print_halls, print_choice, print_planted, print_compare), strict=True
):
    if table in flags.tables:
        show()
