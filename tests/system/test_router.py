"""The router's routes, DiTEF's among them, with each store."""

import hashlib
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.system.harness import until

pytestmark = pytest.mark.usefixtures("each_store")

WORKER = {"id": "w", "types": ["test"]}


def queued(router):
    return sum(queue["queued"] for queue in router.get("/v1/queues")["queues"])


def open_request(router, head):
    line = socket.create_connection(("127.0.0.1", router.port))
    line.sendall(head.encode())
    return line


def test_ditef_values_travel_byte_for_byte(router):
    payload, result = b"[123456789012345678901234567890,\n 1.10]", b'{"loss": NaN}'
    with ThreadPoolExecutor() as pool:
        running = pool.submit(router.call, "POST", "/task/run?taskType=a+b", payload)
        task = router.call("GET", "/task/get?taskType=c&taskType=a%20b", Prefer="wait=30")
        assert payload in task.body
        query = f"?taskId={task.json['taskId']}"
        assert router.call("POST", "/task/heartbeat" + query).status == 200
        assert router.call("POST", "/result/set" + query, b"{bad").status == 400
        assert router.call("POST", "/result/set" + query, result).status == 200
        assert running.result().body == result
    assert router.call("POST", "/result/set" + query, result).status == 404


def test_ditef_routes_name_what_a_request_lacks(router):
    for method, path, headers in [
        ("POST", "/task/run", {}),
        ("POST", "/task/run?taskType=a", {}),
        ("GET", "/task/get?taskType=a", {}),
        ("GET", "/task/get?taskType=a", {"Prefer": "wait=soon"}),
        ("POST", "/task/heartbeat", {}),
    ]:
        answer = router.call(method, path, **headers)
        assert (answer.status, answer.headers["Content-Type"]) == (400, "application/problem+json")
    assert "POST" in router.call("OPTIONS", "/task/run").headers["Allow"]


def test_head_reserves_nothing_and_no_wait_still_gets_a_task(router):
    router.submit(1)
    assert router.call("HEAD", "/task/get?taskType=test", Prefer="wait=0").status == 405
    assert router.get("/task/get?taskType=test", Prefer="wait=0")["payload"] == 1
    assert router.call("GET", "/task/get?taskType=test", Prefer="wait=0").status == 204


def test_a_producer_that_leaves_cancels_its_task(router):
    with open_request(router, "POST /task/run?taskType=a HTTP/1.1\r\nContent-Length: 1\r\n\r\n1"):
        until(lambda: queued(router) == 1)
    until(lambda: queued(router) == 0)


def test_a_worker_that_left_uses_up_no_task(lab):
    router = lab.router()
    with open_request(router, "GET /task/get?taskType=test HTTP/1.1\r\nPrefer: wait=60\r\n\r\n"):
        until(lambda: router.get("/v1/workers")["workers"])
    router.get("/v1/queues")
    assert router.task(router.submit(1))["state"] == "queued"


def test_a_failed_ditef_task_answers_500(lab, router):
    lab.worker(router)
    answer = router.call("POST", "/task/run?taskType=test", {"fault": "error"})
    assert answer.status == 500
    assert "no can do" in answer.json["detail"]


def test_a_key_finds_its_task_again(router):
    task = {"type": "test", "payload": 1, "key": "k"}
    first, second = (router.call("POST", "/v1/tasks", task) for _ in range(2))
    assert (first.status, second.status) == (201, 200)
    assert first.json == second.json
    assert queued(router) == 1


def test_an_array_is_taken_whole_or_not_at_all(router):
    good = {"type": "test", "payload": None}
    assert router.call("POST", "/v1/tasks", [good, {"type": "test"}]).status == 400
    assert queued(router) == 0
    assert len(router.ok("POST", "/v1/tasks", [good, good])) == queued(router) == 2


def test_tasks_are_leased_and_reported_in_batches(router):
    ids = [router.submit(n) for n in range(3)]
    leases = router.ok("POST", "/v1/leases", {"worker": WORKER, "max_tasks": 9})["leases"]
    reports = [{"lease": lease["lease"], "result": lease["payload"] * 2} for lease in leases]
    assert router.ok("POST", "/v1/reports", {"reports": reports})["lost"] == []
    late = [report | {"result": "late"} for report in reports]
    assert len(router.ok("POST", "/v1/reports", {"reports": late})["lost"]) == 3
    ended = router.ok("POST", "/v1/outcomes", {"ids": ids})["ended"]
    assert [task["result"] for task in ended] == [0, 2, 4]


def test_queues_say_why_tasks_wait(lab, router):
    def reason():
        return router.get("/v1/queues")["queues"][-1]["waiting_because"]

    needy = router.submit({}, needs={"gpu": True})
    assert reason() == "no worker offers this type"
    lab.worker(router, "test", "--name", "desk")
    assert router.ended(router.submit({}))["state"] == "done"
    assert "has a GPU" in reason()
    status = lab.run("status", router.url).out
    assert "has a GPU" in status
    assert "desk" in status
    lab.worker(router, "--gpu")
    assert router.ended(needy)["state"] == "done"


def test_a_blob_must_match_its_hash(router):
    blob = b"weights" * 500_000
    path = "/v1/blobs/" + hashlib.sha256(blob).hexdigest()
    assert router.call("PUT", path, blob[1:]).status == 400
    assert router.call("GET", path).status == 404
    assert router.call("PUT", path, blob).status == 201
    assert router.call("GET", path).body == blob
    assert router.call("GET", "/v1/blobs/..%2Fbrood-router.db").status in (400, 404)


def test_a_type_name_stays_text_in_metrics(router):
    name = 'a"} 9 \\'
    router.submit(1, type=name)
    assert (
        f"brood_tasks_queued{{type={json.dumps(name)}}} 1\n"
        in router.call("GET", "/metrics").body.decode()
    )
