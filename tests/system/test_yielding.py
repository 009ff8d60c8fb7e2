"""A worker as a guest on somebody's machine."""

import os
import sys

import pytest

from tests.system.harness import is_running, until


def evaluators(lab):
    file = lab.folder / "runs"
    return [int(pid) for pid in file.read_text().split()] if file.exists() else []


def test_evaluators_run_at_low_priority_and_share_the_memory_budget(lab, router):
    lab.worker(router, "--memory-budget-mb=200", slots=2)
    task = router.ended(router.submit({"fault": "grow"}, max_attempts=1))
    assert "memory limit of 100 MB" in task["error"]
    router.submit({"mark": "runs", "gate": "never"})
    [pid] = until(lambda: evaluators(lab))
    assert os.getpriority(os.PRIO_PROCESS, pid) == min(19, os.nice(0) + 10)
    flags = ["--memory-budget-mb=200", "--memory-mb=150", "--slots=2"]
    assert "leaves 100 MB" in lab.run("worker", router.url, *flags, status=2).log


@pytest.mark.parametrize(
    ("flags", "needs_mb"),
    [(["--memory-budget-mb=900"], 900), (["--memory-budget-mb=300", "--memory-mb=200"], 200)],
)
def test_a_small_memory_budget_means_fewer_slots(lab, router, flags, needs_mb):
    lab.start("worker", router.url, "summation", *flags)
    assert until(router.slots) == 1
    task = router.submit([1, 2], type="summation", needs={"memory_mb": needs_mb})
    assert router.ended(task)["result"] == 3


def test_it_gives_its_slots_up_while_a_file_exists(lab, router):
    lab.worker(router, "--yield-to=busy")
    id = router.submit({"mark": "runs", "gate": "go"})
    [pid] = until(lambda: evaluators(lab))
    (lab.folder / "busy").touch()
    until(lambda: router.slots() == 0)
    assert not is_running(pid)
    assert router.task(id) == {"id": id, "type": "test", "state": "queued", "attempts": 0}
    (lab.folder / "go").touch()
    (lab.folder / "busy").unlink()
    assert router.ended(id)["attempts"] == 1


def test_it_gives_its_slots_up_while_another_program_computes(lab, router):
    worker = lab.worker(router, "--yield-above=0.2")
    lab.spawn(sys.executable, "-c", "while True: pass")
    worker.says("giving the slots up")
    assert router.task(router.submit({}), wait=1)["state"] == "queued"


def test_it_exits_once_idle_but_never_during_a_task(lab, router):
    id = router.submit({"gate": "go"})
    worker = lab.worker(router, "--exit-when-idle=1", slots=2)
    assert router.task(id, wait=3)["state"] == "running"
    (lab.folder / "go").touch()
    assert worker.wait() == 0
    assert router.task(id)["state"] == "done"
