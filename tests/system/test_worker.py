"""Bad tasks cost one attempt, and the worker lives."""

import hashlib
import shlex
import signal
import sys
from pathlib import Path

import pytest

from tests.system.harness import free_port, is_running, until


def marked_pid(lab):
    file = lab.folder / "runs"
    return int(until(lambda: file.exists() and file.read_text()))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("error", "no can do"),
        ("throw", "ValueError: it broke"),
        ("crash", "signal 6"),
        ("rubbish", "loading model..."),
        ("hang", "timeout of 1.5 s"),
        ("grow", "memory limit of 100 MB"),
        ("grow shared", "memory limit of 100 MB"),
    ],
)
def test_a_bad_task_fails_with_its_cause(lab, router, fault, cause):
    lab.worker(router, "--memory-mb", 100)
    task = router.ended(router.submit({"fault": fault}, timeout_s=1.5 if fault == "hang" else 60))
    assert (task["state"], task["attempts"]) == ("failed", 3)
    assert cause in task["error"]
    assert "last words" in task["error"]
    assert router.ended(router.submit({"echo": "a\nb"}))["result"]["echo"] == "a\nb"


def test_a_mapped_file_does_not_count_against_the_memory_limit(lab, router):
    with (lab.folder / "frames").open("w") as file:
        file.truncate(100 << 20)
    lab.worker(router, "--memory-mb", 50)
    assert router.ended(router.submit({"map": "frames"}))["state"] == "done"


SHARES_MEMORY = """
import os, sys, time
from multiprocessing.shared_memory import SharedMemory
memory = SharedMemory(create=True, size=1)
# The file of LLVM's OpenMP runtime.
openmp = f"__KMP_REGISTERED_LIB_{os.getpid()}_{os.getuid()}"
open(f"/dev/shm/{openmp}", "w").close()
for line in sys.stdin:
    open("names", "w").write(f"{memory.name} {openmp}")
    if "hang" in line:
        time.sleep(600)
    print('{"result": 1}', flush=True)
"""


@pytest.mark.parametrize("task", ["answer", "hang"])
def test_an_evaluator_leaves_nothing_in_shared_memory(lab, router, task):
    program = shlex.join([sys.executable, "-c", SHARES_MEMORY])
    worker = lab.worker(router, f"--run=own={program}")
    id = router.submit(task, type="own")
    names = lab.folder / "names"
    files = [
        Path("/dev/shm", name)
        for name in until(lambda: names.exists() and names.read_text()).split()
    ]
    if task == "answer":
        router.ended(id)
    assert all(file.exists() for file in files)
    assert worker.stop() == 0
    assert not any(file.exists() for file in files)


def test_one_evaluator_serves_many_tasks(lab, router):
    lab.worker(router)
    for _ in range(3):
        router.ended(router.submit({"mark": "runs"}))
    assert len(set((lab.folder / "runs").read_text().split())) == 1


def test_a_long_task_is_not_handed_out_again(lab, quick_router):
    router = quick_router
    lab.worker(router, slots=2)
    id = router.submit({"mark": "runs", "gate": "go"})
    assert router.task(id, wait=5)["state"] == "running"
    (lab.folder / "go").touch()
    assert router.ended(id)["attempts"] == 1
    assert len((lab.folder / "runs").read_text().split()) == 1


def test_a_cancelled_task_never_starts_and_a_running_one_is_stopped(lab, router):
    lab.worker(router)
    running = router.submit({"mark": "runs", "gate": "never"})
    pid = marked_pid(lab)
    waiting = router.submit({"mark": "too late"})
    for id in (waiting, running):
        assert router.ok("DELETE", f"/v1/tasks/{id}")["state"] == "cancelled"
    until(lambda: not is_running(pid))
    assert router.ended(router.submit({}))["state"] == "done"
    assert not (lab.folder / "too late").exists()


def test_sigterm_hands_tasks_back_at_no_cost(lab):
    router = lab.router()
    worker = lab.worker(router)
    id = router.submit({"mark": "runs", "gate": "never"})
    marked_pid(lab)
    assert worker.stop(signal.SIGTERM) == 0
    assert router.task(id) == {"id": id, "type": "test", "state": "queued", "attempts": 0}


def test_a_killed_worker_leaves_not_even_its_evaluators_children(lab, quick_router):
    router = quick_router
    worker = lab.worker(router)
    id = router.submit({"mark": "runs", "spawn": "child", "gate": "never"})
    grandchild = marked_pid(lab)
    worker.kill()
    until(lambda: not is_running(grandchild))
    until(lambda: router.task(id)["state"] == "queued")


def test_a_worker_waits_for_its_router(lab):
    port = free_port()
    lab.worker(f"http://127.0.0.1:{port}").says("trying again")
    router = lab.router(port=port)
    assert router.ended(router.submit([42, 1337], type="summation"))["result"] == 1379


def test_blobs_reach_the_evaluator_unless_they_are_corrupt(lab, router):
    lab.worker(router)
    good, bad = (hashlib.sha256(blob).hexdigest() for blob in (b"good", b"bad"))
    router.call("PUT", f"/v1/blobs/{good}", b"good")
    (lab.folder / "brood-router.db.blobs" / bad).write_text("rotten")
    assert router.ended(router.submit({"blob": good}, blobs=[good]))["result"] == "good"
    assert "hash to" in router.ended(router.submit({"blob": bad}, blobs=[bad]))["error"]


def test_it_serves_the_tasks_of_ditefs_producer(lab, router):
    lab.worker(router)
    run = "/task/run?taskType=ditef_worker_genetic_individual_"
    assert router.ok("POST", run + "bitvector", [True, False, True]) == 2
    answer = router.ok("POST", run + "string", {"genome": list("hällx!"), "target_string": "hällo"})
    assert answer == {"correct_characters": 4, "length_difference": 1}


@pytest.mark.parametrize(
    "flags", [["unknown"], ["--run", "a=/no/such/program"], ["--run", "a"], ["--slots", "0"]]
)
def test_flags_that_cannot_work_are_misuse(lab, router, flags):
    assert flags[0] in lab.run("worker", router.url, *flags, status=2).log
