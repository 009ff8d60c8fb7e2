"""The router is closed by default, and has limits."""

import base64
import random
import socket

import pytest

from tests.system.harness import Client, until

TASK = {"type": "test", "payload": 1}


def connect(router):
    return socket.create_connection(("127.0.0.1", router.port), timeout=30)


def test_every_route_but_healthz_needs_the_token(lab):
    router = lab.router(token="opensesame")
    for token in (None, "opensesam"):
        stranger = Client(router.url, token)
        for route in [
            "POST /v1/tasks",
            "GET /v1/queues",
            "GET /metrics",
            "GET /task/get",
            "PUT /v1/blobs/a",
            "GET /nothing",
        ]:
            assert stranger.call(*route.split()).status == 401
    assert stranger.call("GET", "/healthz").status == 200
    basic = "Basic " + base64.b64encode(b"x:opensesame").decode()
    assert stranger.call("POST", "/v1/tasks", TASK, Authorization=basic).status == 201

    assert "BROOD_TOKEN" in lab.run("worker", router.url, status=1).log
    worker = lab.start("worker", router.url.replace("//", "//x:opensesame@"))
    assert router.ended(router.submit([42, 1337], type="summation"))["result"] == 1379
    assert "opensesame" not in router.program.log + worker.log


def test_listening_beyond_loopback_needs_a_token(lab):
    assert "BROOD_TOKEN" in lab.run("router", "--host", "0.0.0.0", "--port=0", status=2).log


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://other.example"}, {"Host": "rebound.example"}]
)
def test_a_foreign_page_can_neither_submit_nor_take_nor_cancel(router, headers):
    id = router.submit(1)
    assert router.call("POST", "/v1/tasks", TASK, **headers).status == 403
    assert router.call("GET", "/task/get?taskType=test", Prefer="wait=0", **headers).status == 403
    assert router.call("DELETE", f"/v1/tasks/{id}", **headers).status == 403
    assert router.task(id)["state"] == "queued"


def test_each_limit_has_its_problem(lab):
    router = lab.router("--max-tasks", 2)
    for status, body, headers in [
        (413, None, {"Content-Length": str(1 << 30)}),
        (431, TASK, {"Padding": "x" * 20_000}),
        (400, TASK | {"type": "x" * 201}, {}),
        (400, b'{"type": "a", "payload": ' + b"[" * 100_000, {}),
        (400, [TASK] * 10_001, {}),
        (503, [TASK] * 3, {}),
    ]:
        answer = router.call("POST", "/v1/tasks", body, **headers)
        assert (answer.status, answer.json["status"]) == (status, status)
        assert answer.headers["Content-Type"] == "application/problem+json"


def test_slow_clients_time_out_and_free_their_places(lab):
    router = lab.router("--max-connections", 2, "--client-timeout", 3)
    with connect(router) as silent, connect(router) as slow:
        slow.sendall(b"POST /v1/tasks HTTP/1.1\r\nContent-Length: 99\r\n\r\n{")
        assert router.call("GET", "/healthz").status == 503
        assert silent.recv(100) == b""
        assert slow.recv(100)[:12] in (b"", b"HTTP/1.1 408")
    until(lambda: router.call("GET", "/healthz").status == 200)


def test_damaged_requests_never_harm_the_router(router):
    dice = random.Random(1)
    requests = [
        b'POST /v1/tasks?a=%41+b HTTP/1.1\r\nContent-Length: 24\r\n\r\n{"type":"a","payload":1}',
        b"POST /v1/outcomes HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
        b'd\r\n{"ids":["1"]}\r\n0\r\n\r\n',
        b"PUT /v1/blobs/"
        + b"a" * 64
        + b" HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\nx",
        b"GET /v1/tasks/12 HTTP/1.1\r\nHost: [::1]:80\r\nPrefer: wait=0\r\n\r\n",
    ]
    for _ in range(1500):
        damaged = bytearray(dice.choice(requests))
        for _ in range(dice.randint(1, 3)):
            place = dice.randrange(len(damaged))
            damaged[place : place + dice.randint(0, 3)] = dice.randbytes(dice.randint(0, 2))
        with connect(router) as line:
            line.sendall(damaged)
            line.shutdown(socket.SHUT_WR)
            assert not line.recv(100).startswith(b"HTTP/1.1 500"), damaged
    assert router.program.stop() == 0
