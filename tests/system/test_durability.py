"""Nothing that a router on SQLite acknowledged is lost."""

import hashlib
import json
import resource
import shutil
import sqlite3

from tests.system.chaos import run_chaos
from tests.system.harness import until


def test_a_full_disk_refuses_new_work_loses_nothing_and_passes(lab, router):
    def limit_files(size):
        resource.prlimit(router.program.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    task = {"type": "test", "payload": {"echo": "x" * 50_000}}
    limit_files(1 << 20)
    answers = [router.call("POST", "/v1/tasks", task) for _ in range(60)]
    assert {answer.status for answer in answers} == {201, 507}
    blob = bytes(2 << 20)
    assert router.call("PUT", "/v1/blobs/" + hashlib.sha256(blob).hexdigest(), blob).status == 507
    taken = [answer.json["id"] for answer in answers if answer.status == 201]
    assert router.get("/v1/queues")["queues"][0]["queued"] == len(taken)

    lab.worker(router)
    until(lambda: router.call("GET", "/readyz").status == 507)
    limit_files(resource.RLIM_INFINITY)
    assert {router.ended(id)["state"] for id in taken} == {"done"}
    assert router.call("POST", "/v1/tasks", task).status == 201


def test_a_store_in_use_or_from_a_newer_brood_is_refused(lab, router):
    assert "another router" in lab.run("router", "--port=0", status=1).log
    router.program.stop()
    sqlite3.connect(lab.folder / "brood-router.db").execute(
        "PRAGMA user_version = 99"
    ).connection.close()
    assert "newer brood" in lab.run("router", "--port=0", status=1).log


def test_the_released_store_opens_with_its_tasks(lab, release):
    waiting = json.loads((release / "expected.json").read_text())["waiting"]
    lab.store = shutil.copytree(release / "store", lab.folder / "store") / "router.db"
    router = lab.router()
    assert [router.submit(0, key=f"key-{n}") for n in range(len(waiting))] == waiting
    leases = router.lease(9, types=["frozen"])
    assert [lease["payload"] for lease in leases] == [{"n": n} for n in range(len(waiting))]
    assert router.report(leases[0], error="it broke")
    assert router.report(leases[1], result=1)
    router.program.kill()
    router = lab.router()
    states = [(task["state"], task["attempts"]) for task in map(router.task, waiting[:3])]
    assert states == [("queued", 1), ("done", 1), ("running", 0)]


def test_under_random_kills_every_task_ends_exactly_once(lab):
    kills = run_chaos(lab, seed=1, tasks=1500, kills=16)
    assert set(kills) == {"router", "producer", "worker", "evaluator"}
