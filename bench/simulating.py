"""Runs studies in brood-simulate, a seed to each core."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tests.system.harness import BROOD


def simulate(study: dict[str, Any], seeds: int, workers: Sequence[float] = (1,)) -> list[Any]:
    """`workers` has the seconds that each takes for an evaluation."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(study, file)
        file.flush()

        def run(seed: int) -> Any:
            words = [BROOD.with_name("brood-simulate"), file.name, seed, *workers]
            return json.loads(subprocess.check_output([str(word) for word in words]))

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return list(pool.map(run, range(1, seeds + 1)))
