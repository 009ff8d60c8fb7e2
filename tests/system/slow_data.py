"""Data that a study keeps loading for as long as a test likes. As a program, for the browser's
tests, it holds the folder that it is given until its input closes."""

import contextlib
import fcntl
import signal
import sys
from pathlib import Path

SLOW_STUDY = {"problem": {"name": "time_series", "outputs": "y"}, "data": "slow"}


@contextlib.contextmanager
def slow_data(root):
    """A lease blocks whoever opens the file, by default for up to 45 seconds. It gives a function
    that says whether somebody waits."""
    (root / "slow").mkdir(parents=True)
    with (root / "slow/y.csv").open("w") as file:
        print("y\n" + "1\n2\n" * 20, end="", file=file, flush=True)
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # Which is ignored, unlike SIGIO.
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        yield lambda: fcntl.fcntl(file, fcntl.F_GETLEASE) != fcntl.F_WRLCK


if __name__ == "__main__":
    with slow_data(Path(sys.argv[1])):
        print("held", flush=True)
        sys.stdin.read()
