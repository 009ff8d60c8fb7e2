"""What the benchmarks share."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from tests.system.harness import ROOT, Lab


@contextlib.contextmanager
def new_lab() -> Iterator[Lab]:
    """Beside the build, as /tmp may be in memory."""
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, Lab(folder) as lab:
        yield lab


def megabytes(pid: int, field: str = "VmRSS") -> float:
    """VmHWM is the most that it ever was."""
    return int(re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(names: Iterable[str]) -> None:
    first, *rest = names
    print()
    print_row(first, *rest)
    print_row("---", *["---:"] * len(rest))


def absolute(text: str) -> Path:
    return Path(text).absolute()
