"""Runs whole searches, and watches what they take."""

import contextlib
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench.measuring import cpu_seconds, megabytes, new_lab
from tests.system.harness import started_by


def run_search(*words: object) -> Any:
    """Gives what --json prints, with the share of the cores that trained and the most memory."""
    with new_lab() as lab:
        start = time.monotonic()
        search = lab.start("search", *words, "--json")
        training: dict[int, float] = {}
        most = 0.0
        while search.process.poll() is None:
            # A process can end while it is read.
            with contextlib.suppress(OSError, IndexError):
                evaluators = started_by(search.pid)
                training |= {pid: cpu_seconds(pid) for pid in evaluators}
                most = max(most, sum(megabytes(pid, "VmHWM") for pid in [search.pid, *evaluators]))
            with contextlib.suppress(subprocess.TimeoutExpired):
                search.wait(0.5)
        result = search.result() | {"wall_seconds": time.monotonic() - start}
    busy = sum(training.values()) / result["seconds"] / len(os.sched_getaffinity(0))
    return result | {"busy": busy, "megabytes": most}


def remembered(folder: Path, run: Callable[[], Any]) -> Any:
    """What `run` gives is kept beside `folder`, in which it may work, and is not run again."""
    file = folder.with_name(f"{folder.name}.json")
    if not file.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        file.write_text(json.dumps(run()))
    return json.loads(file.read_text())


def each_seed(seeds: int, *words: object, keep: Path | None = None) -> Iterator[Any]:
    """The results of one search for the seeds from 1 on, each with its `seed`. With `keep`, the
    studies stay in the folders `keep`-SEED, and a finished one is not run again."""
    for seed in range(1, seeds + 1):
        search = partial(run_search, *words, "--seed", seed)
        if keep:
            study = keep.with_name(f"{keep.name}-{seed}")
            result = remembered(study, partial(search, "--out", study))
        else:
            result = search()
        yield result | {"seed": seed}


def figure_of(metrics: dict[str, float]) -> float:
    names = ["centre_error", "average_precision", "accuracy", "map50"]
    return next(metrics[name] for name in names if name in metrics)
