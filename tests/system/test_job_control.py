"""Terminals that close, jobs that are suspended, and programs that try to outlive brood."""

import os
import pty
import signal
import time

import pytest

from tests.system.harness import BROOD, EVALUATOR, Client, free_port, is_running, listens, until


class Terminal:
    def __init__(self, lab):
        self.lab = lab
        self.screen, device = pty.openpty()
        self.path = os.ttyname(device)
        os.close(device)

    def start(self, *arguments, before=":"):
        """Runs brood in the terminal's foreground, after the shell command `before`."""
        script = f'{before}; exec setsid --ctty "$@" <{self.path} >{self.path} 2>&1'
        return self.lab.spawn("sh", "-c", script, "sh", BROOD, *arguments)

    def close(self):
        os.close(self.screen)


def start_search(lab, terminal, *flags, **options):
    port = free_port()
    search = terminal.start("search", "study.json", "--out=s", f"--port={port}", *flags, **options)
    until(lambda: listens(port))
    return search, Client(f"http://127.0.0.1:{port}")


def test_a_search_whose_terminal_closes_stops_as_at_ctrl_c(lab):
    lab.study_file()
    search, dashboard = start_search(lab, terminal := Terminal(lab))
    until(lambda: dashboard.get("/v1/study")["evaluations"] > 0)
    terminal.close()
    assert search.wait() == 0
    assert not (lab.folder / "s/.brood-scratch").exists()


def test_a_search_that_ignores_the_hangup_outlives_its_terminal_and_its_warnings(lab):
    (lab.folder / "fails.sh").write_text("until test -e go; do sleep 0.05; done; exit 1")
    lab.study_file()
    flags = ["--run=bitvector=sh fails.sh", "--workers=1", "--evaluations=20"]
    search, dashboard = start_search(lab, terminal := Terminal(lab), *flags, before="trap '' HUP")
    shown = b""
    while b"slots busy" not in shown:
        shown += os.read(terminal.screen, 10_000)
    terminal.close()
    (lab.folder / "fails.sh.new").write_text(f"exec {BROOD} evaluate")
    (lab.folder / "fails.sh.new").rename(lab.folder / "fails.sh")
    (lab.folder / "go").touch()
    assert search.wait() == 0
    assert lab.start("search", "--out=s", "--evaluations=0", "--json").result()["evaluations"] == 20


def test_an_evaluator_that_asks_on_the_terminal_fails_and_is_told_why(lab, router):
    terminal = Terminal(lab)
    terminal.start("worker", router.url, "--slots=1", f"--run=test={EVALUATOR}")
    task = router.ended(router.submit({"fault": "prompt"}, max_attempts=1))
    assert "tried to use the terminal" in task["error"]
    assert router.ended(router.submit({}))["state"] == "done"
    terminal.close()


@pytest.mark.parametrize("how", ["session", "daemon"])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_nothing_that_an_evaluator_started_outlives_the_worker(lab, router, how, ending):
    worker = lab.worker(router)
    router.submit({"mark": "runs", "spawn": how, "gate": "never"})
    file = lab.folder / "runs"
    pid = int(until(lambda: file.exists() and file.read_text()))
    assert is_running(pid)
    assert worker.stop(ending) == (-ending if ending == signal.SIGKILL else 0)
    until(lambda: not is_running(pid))


def test_time_spent_suspended_does_not_count_against_the_budget(lab):
    # The clock runs only while the study has a slot.
    search = lab.start("search", lab.study_file(), "--workers=1", "--run=bitvector=sleep 60")
    dashboard = search.dashboard()
    until(lambda: dashboard.get("/v1/study")["seconds"])
    start, before = time.monotonic(), dashboard.get("/v1/study")["seconds"]
    search.process.send_signal(signal.SIGSTOP)
    time.sleep(3)
    search.process.send_signal(signal.SIGCONT)
    # The clock drops its whole last step, so the first answer may still have the old reading.
    counted = until(lambda: dashboard.get("/v1/study")["seconds"] - before)
    assert 0 < counted < time.monotonic() - start - 2.5
