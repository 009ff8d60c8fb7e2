"""brood's own evaluators serve only a producer of their own minor version."""

import http.server
import json
import threading

from tests.system.harness import until


def test_a_study_names_a_worker_of_another_version_and_gives_it_nothing(lab):
    router = lab.router("--heartbeat-timeout=600")
    study = lab.study_file(stop={"evaluations": 5})
    producer = lab.start("producer", router.url, study, "--port=0", "--json")
    dashboard = producer.dashboard()
    old = {"worker": {"id": "desk", "version": "0.4.0", "types": ["bitvector"]}}

    def is_named():
        answer = router.ok("POST", "/v1/leases", old)
        assert not answer["leases"]
        assert "this worker is brood 0.4.0, but" in answer["notice"]
        return "are brood 0.4.0" in json.dumps(dashboard.get("/v1/study"))

    until(is_named)
    cluster = dashboard.get("/v1/cluster")
    assert cluster["slots"] == 0
    assert "it is brood 0.4.0" in cluster["workers"][0]["version_mismatch"]
    producer.says("worker desk gets no tasks of this study")
    lab.worker(router, "bitvector")
    assert producer.result()["failed"] == 0


def test_a_worker_leaves_an_earlier_producers_tasks_and_takes_plain_ones(lab, router):
    earlier = {"group": "producer-0123abcd"}
    left = router.submit({"candidates": []}, type="bitvector", key="batch", **earlier)
    worker = lab.worker(router)
    worker.says("the producer of the waiting bitvector tasks is brood 0.4")
    assert router.ended(router.submit({}, **earlier))["state"] == "done", "--run has no version"
    assert router.ended(router.submit([1, 2], type="summation"))["result"] == 3
    assert router.task(left)["state"] == "queued"
    upgraded = router.submit({}, type="bitvector", key="batch", needs={"version": "0.5"})
    assert upgraded != left


def test_a_router_that_states_no_version_is_offered_no_study_types(lab):
    requests, plain = [], "ditef_worker_genetic_individual_bitvector"

    class EarlierRouter(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            lease = {"lease": "1-1", "type": "bitvector", "payload": {"candidates": []}}
            body = json.dumps({"leases": [lease] if len(requests) == 1 else []}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), EarlierRouter) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        worker = lab.worker(f"http://127.0.0.1:{server.server_port}", "bitvector", plain)
        worker.says("takes no tasks of bitvector, as .* its router is of an earlier version")
        until(lambda: len(requests) >= 3)
        worker.stop()
        server.shutdown()
    assert requests[1]["reports"] == [{"lease": "1-1", "hand_back": True}]
    assert requests[2]["worker"]["types"] == [plain, "test"]
