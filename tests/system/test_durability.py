"""Nothing that the router acknowledged is lost."""

import hashlib
import resource
import sqlite3
import time

from tests.system.chaos import run_chaos
from tests.system.harness import until


def test_tasks_and_results_survive_a_kill(lab, router):
    lab.worker(router)
    done = router.ended(router.submit({"echo": 1}))
    waiting = router.submit(2, type="other", key="k")
    router.program.kill()
    router = lab.router()
    assert router.task(done["id"]) == done
    assert router.task(waiting)["state"] == "queued"
    assert router.submit(2, type="other", key="k") == waiting


def test_a_running_task_keeps_its_lease_through_a_restart(lab, router):
    lab.worker(router, slots=2)
    id = router.submit({"mark": "runs", "gate": "go"})
    until((lab.folder / "runs").exists)
    router.program.kill()
    time.sleep(2)
    router = lab.router("--heartbeat-timeout", 2, port=router.port)
    assert router.task(id, wait=5)["state"] == "running"
    (lab.folder / "go").touch()
    assert router.ended(id)["state"] == "done"
    assert len((lab.folder / "runs").read_text().split()) == 1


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
    time.sleep(1)
    limit_files(resource.RLIM_INFINITY)
    assert {router.ended(id)["state"] for id in taken} == {"done"}
    assert router.call("POST", "/v1/tasks", task).status == 201


def test_ended_tasks_and_unused_blobs_expire(lab):
    router = lab.router("--retention", 1)
    hashes = {blob: hashlib.sha256(blob).hexdigest() for blob in (b"used", b"unused")}
    for blob, hash in hashes.items():
        router.call("PUT", f"/v1/blobs/{hash}", blob)
    waiting = router.submit(1, blobs=[hashes[b"used"]])
    ended = router.submit(1, key="k")
    router.ok("DELETE", f"/v1/tasks/{ended}")
    until(lambda: router.call("GET", f"/v1/tasks/{ended}").status == 404)
    until(lambda: not list(lab.folder.glob(f"*.blobs/{hashes[b'unused']}")))
    assert router.call("GET", f"/v1/blobs/{hashes[b'used']}").body == b"used"
    assert router.task(waiting)["state"] == "queued"
    assert router.submit(1, key="k") != ended


def test_a_store_in_use_or_from_a_newer_brood_is_refused(lab, router):
    assert "another router" in lab.run("router", "--port=0", status=1).log
    router.program.stop()
    sqlite3.connect(lab.folder / "brood-router.db").execute(
        "PRAGMA user_version = 99"
    ).connection.close()
    assert "newer brood" in lab.run("router", "--port=0", status=1).log


def test_under_random_kills_every_task_ends_exactly_once(lab):
    kills = run_chaos(lab, seed=1, tasks=1500, kills=16)
    assert set(kills) == {"router", "producer", "worker", "evaluator"}
