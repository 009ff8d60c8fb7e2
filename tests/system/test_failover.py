"""Several routers on one PostgreSQL."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.system.chaos import run_chaos
from tests.system.harness import free_port, until
from tests.system.postgres import run_sql


@pytest.fixture
def routers(lab, postgres):
    lab.store = postgres.new_store()
    return [lab.router("--heartbeat-timeout=2") for _ in range(2)]


def runs(lab):
    return len((lab.folder / "runs").read_text().split())


def test_two_routers_serve_the_same_tasks_blobs_and_workers(lab, routers):
    first, second = routers
    lab.worker(second, slots=3)
    until(lambda: first.slots() == 3)
    text = os.urandom(1 << 20).hex()
    hash = first.put_blob(text.encode())
    id = first.submit({"blob": hash}, blobs=[hash], key="k")
    assert first.ended(id)["result"] == text
    assert second.submit(1, key="k") == id
    assert first.ok("POST", "/task/run?taskType=test", {"echo": 5})["echo"] == 5


def test_routers_that_race_never_lease_a_task_twice(routers):
    routers[0].ok("POST", "/v1/tasks", [{"type": "test", "payload": n} for n in range(2000)])

    def drain(router):
        taken = []
        while leases := router.lease(25):
            reports = [{"lease": lease["lease"], "result": 0} for lease in leases]
            assert router.ok("POST", "/v1/reports", {"reports": reports})["lost"] == []
            taken += [lease["payload"] for lease in leases]
        return taken

    with ThreadPoolExecutor(6) as pool:
        assert sorted(sum(pool.map(drain, routers * 3), [])) == list(range(2000))


def test_a_running_task_goes_on_when_its_router_is_killed(lab, routers):
    first, second = routers
    worker = lab.worker(f"{first.url},{second.url}", slots=2)
    id = first.submit({"mark": "runs", "gate": "go"})
    until((lab.folder / "runs").exists)
    first.program.kill()
    worker.says(f"going on with {second.url}")
    assert second.task(id, wait=4)["state"] == "running"
    (lab.folder / "go").touch()
    assert second.ended(id)["state"] == "done"
    assert runs(lab) == 1


def test_a_ditef_task_ends_with_the_router_that_holds_its_connection(routers):
    first, second = routers
    with ThreadPoolExecutor() as pool:
        pool.submit(first.call, "POST", "/task/run?taskType=test", 1)
        until(lambda: second.get("/v1/queues")["queues"])
        time.sleep(3)
        assert second.get("/v1/queues")["queues"]
        first.program.kill()
    until(lambda: not second.get("/v1/queues")["queues"])


def test_a_lease_outlasts_an_outage_longer_than_the_heartbeat_timeout(lab, postgres, routers):
    router = routers[0]
    lab.worker(router, slots=2)
    id = router.submit({"mark": "runs", "gate": "go"})
    until((lab.folder / "runs").exists)
    postgres.program.stop(signal.SIGINT)
    refused = router.call("POST", "/v1/tasks", {"type": "test", "payload": 1})
    time.sleep(3)
    postgres.start()
    assert refused.status == 503
    assert "PostgreSQL" in refused.json["detail"]
    assert router.task(id, wait=3)["state"] == "running"
    (lab.folder / "go").touch()
    assert router.ended(id)["state"] == "done"
    assert runs(lab) == 1


def test_under_random_kills_and_crashes_every_task_ends_exactly_once(lab, postgres):
    lab.store = postgres.new_store()
    assert run_chaos(lab, seed=1, tasks=1500, kills=15, postgres=postgres)["database"] == 3


def test_a_store_that_cannot_be_used_is_refused_without_its_password(lab, postgres):
    def refusal(store, status):
        log = lab.run("router", "--port=0", "--store", store, status=status).log
        assert "secret" not in log
        return log

    assert "Connection refused" in refusal(f"postgresql://a:secret@127.0.0.1:{free_port()}/b", 1)
    assert "must be like" in refusal("postgresql://a:secret@[127.0.0.1/b", 2)
    assert "postgresql:// URL" in refusal("mysql://a:secret@127.0.0.1/b", 2)
    lab.store = postgres.new_store()
    lab.router().program.stop()
    run_sql(lab.store, "INSERT INTO brood.format VALUES (99)")
    assert "newer brood" in refusal(lab.store, 1)
