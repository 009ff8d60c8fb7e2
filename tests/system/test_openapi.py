"""Holds the OpenAPI files against the servers."""

import hashlib
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import yaml
from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from tests.system.harness import ROOT, until

FILES = {file.name: yaml.safe_load(file.read_text()) for file in ROOT.glob("docs/openapi/*.yaml")}
REGISTRY = Registry().with_resources(
    (name, DRAFT202012.create_resource(text)) for name, text in FILES.items()
)


class Described:
    """A client that checks each exchange against a file, and notes the operations that worked."""

    def __init__(self, client, file):
        self.client, self.file, self.worked = client, file, set()

    def content_of(self, part):
        found = REGISTRY.resolver(self.file).lookup(part.get("$ref", "#"))
        return (found.contents if "$ref" in part else part).get("content", {})

    def validate(self, value, media):
        document = FILES[self.file] | media.get("schema", {})
        Draft202012Validator(document, registry=REGISTRY).validate(value)

    def call(self, method, path, body=None, status=None, **headers):
        paths = FILES[self.file]["paths"]
        [template] = [
            t for t in paths if re.fullmatch(re.sub("{.*?}", "[^/]+", t), path.split("?")[0])
        ]
        operation = paths[template][method.lower()]
        answer = self.client.call(method, path, body, **headers)
        assert answer.status == status if status else answer.status < 300, answer.body
        allowed = self.client.call("OPTIONS", path).headers["Allow"]
        described = set(paths[template]) - {"parameters"}
        if "get" in described and template != "/task/get":
            described.add("head")
        assert set(allowed.lower().split(", ")) - {"options"} == described
        if method == "GET" and "head" in described:
            head = self.client.call("HEAD", path, **headers)
            assert head.status == answer.status
            assert head.headers["Content-Type"] == answer.headers["Content-Type"]
        if not status:
            self.worked.add((template, method.lower()))
        if not status and isinstance(body, dict | list):
            self.validate(body, self.content_of(operation["requestBody"])["application/json"])
        content = self.content_of(
            operation["responses"]["default" if status else str(answer.status)]
        )
        assert bool(content) == bool(answer.body)
        if content:
            kind = answer.headers.get_content_type()
            assert kind in content
            if kind.endswith("json"):
                self.validate(answer.json, content[kind])
                return answer.json
        return answer.body

    def assert_all_worked(self):
        paths = FILES[self.file]["paths"]
        assert self.worked == {
            (path, method) for path in paths for method in paths[path] if method != "parameters"
        }


def test_the_router_is_as_described(lab):
    api = Described(lab.router(), "router.yaml")
    hash = hashlib.sha256(b"data").hexdigest()
    api.call("PUT", f"/v1/blobs/{hash}", b"data")
    api.call("GET", f"/v1/blobs/{hash}")
    task = {"type": "a", "payload": 1, "key": "k", "timeout_s": 60, "blobs": [hash]}
    id = api.call("POST", "/v1/tasks", task)["id"]
    other = api.call("POST", "/v1/tasks", [task, {"type": "b", "payload": 2}])[1]["id"]
    api.call("POST", "/v1/tasks", {"type": "a"}, status=400)
    [lease] = api.call("POST", "/v1/leases", {"worker": {"id": "w", "types": ["a"]}})["leases"]
    api.call("POST", "/v1/heartbeats", {"leases": [lease["lease"]]})
    for path in (
        "/v1/queues",
        "/v1/workers",
        "/metrics",
        "/healthz",
        "/readyz",
        f"/v1/tasks/{id}",
        "/v1/tasks?state=running",
    ):
        api.call("GET", path)
    api.call("POST", "/v1/reports", {"reports": [{"lease": lease["lease"], "result": 3}]})
    api.call("DELETE", f"/v1/tasks/{other}")
    api.call("POST", "/v1/outcomes", {"ids": [id, other]})
    with ThreadPoolExecutor() as pool:
        running = pool.submit(api.call, "POST", "/task/run?taskType=c", [1])
        taken = api.call("GET", "/task/get?taskType=c", Prefer="wait=30")["taskId"]
        api.call("POST", f"/task/heartbeat?taskId={taken}")
        api.call("POST", f"/result/set?taskId={taken}", [2])
        assert running.result() == [2]
    api.call("DELETE", f"/v1/blobs/{hash}")
    api.assert_all_worked()


def search_frames(lab, out):
    lab.run("render", "frames", "--problem=frame_detector", "--frames=20")
    lab.run("search", "frames", "--max-macs=200000", "--evaluations=1", "--out", out)


def test_the_producer_is_as_described(lab, patches):
    client = lab.start("search", patches, "--max-macs=20000").dashboard()
    api = Described(client, "producer.yaml")
    until(lambda: client.get("/v1/study")["best"])
    api.call("PATCH", "/v1/study", {"paused": True, "stop": {"minutes": 9, "fitness": None}})
    until(lambda: client.get("/v1/study")["in_flight"] == 0 and client.get("/v1/progress")["front"])
    best = client.get("/v1/individuals?state=kept")["individuals"][0]["id"]
    added = api.call("POST", "/v1/populations", {"name": "second"})["id"]
    api.call("PATCH", f"/v1/populations/{added}", {"max_members": 30})
    api.call("PATCH", f"/v1/populations/{added}", {"max_members": 0}, status=400)
    api.call("DELETE", f"/v1/populations/{added}")
    for path in FILES["producer.yaml"]["paths"]:
        if "trials" in path or "suspect" in path:
            continue
        filled = re.sub("{.*}", str(best if "individuals" in path else 1), path)
        api.call("GET", filled, status=404 if path.endswith("/view") else None)
    api.call("GET", "/v1/trials", status=409)
    api.client = lab.start("search", ROOT / "examples/robot.json", "--by-hand").dashboard()
    api.call("POST", "/v1/trials", {"parameters": {"arms": True}})
    api.call("POST", "/v1/trials/1", {"failed": True})
    api.call("PUT", "/v1/trials/1", {"result": 0.5})
    api.call("GET", "/v1/recommendation")
    api.call("GET", "/v1/trials")
    api.call("DELETE", "/v1/trials/1")
    search_frames(lab, "finder")
    api.client = lab.start("show", "finder").dashboard()
    until(lambda: api.call("GET", "/v1/individuals/1/suspect-labels")["suspects"] is not None)
    lab.run("search", lab.study_file("double_pole"), "--evaluations=1", "--out=poles")
    api.client = lab.start("show", "poles").dashboard()
    api.call("GET", "/v1/individuals/1/view?name=replay")
    (lab.folder / "y.csv").write_text("y\n" + "1\n2\n" * 20)
    study = lab.study_file({"name": "time_series", "outputs": "y"})
    lab.run("search", study, "--data=y.csv", "--evaluations=1", "--out=series")
    api.client = lab.start("show", "series").dashboard()
    api.call("GET", "/v1/individuals/1/view?name=graph")
    api.call("GET", "/v1/individuals/1/view?name=forecast&from=99")
    api.call("GET", "/v1/individuals/1/view?name=forecast&file=1", status=400)
    api.assert_all_worked()


def test_the_lab_is_as_described(lab, patches):
    search_frames(lab, "lab/finder")
    client = lab.start("serve", "lab", "--port=0", "--data-root", patches.parent).dashboard()
    api = Described(client, "lab.yaml")
    study = {"problem": {"name": "ball_detector", "max_macs": 5000}, "data": patches.name}
    api.call("POST", "/v1/studies", {"name": "a", "study": study})
    api.call("POST", "/v1/studies", {"name": "b", "study": {"problem": "?"}}, status=400)
    until(lambda: client.get("/v1/studies/a").get("best"))
    api.call("PATCH", "/v1/studies/a", {"state": "ended"})
    best = api.call("GET", "/v1/studies/a")["best"]
    picture = next(patches.rglob("*.png")).read_bytes()
    api.call("POST", f"/v1/studies/a/individuals/{best['id']}/prediction", picture)
    archive = lab.folder / shutil.make_archive(lab.folder / "patches", "gztar", patches)
    upload = api.call("POST", "/v1/uploads?file=patches.tar.gz", archive.read_bytes())
    api.call("POST", "/v1/audits", {"data": upload["data"]})
    api.call("POST", "/v1/studies/finder/proposals", {"data": upload["data"], "count": 2})
    api.call("POST", "/v1/studies/a/proposals", {"data": upload["data"]}, status=400)
    api.call("POST", "/v1/fitting/problems", {"data": upload["data"]})
    api.call("POST", "/v1/fitting/algorithms", {"problem": "double_pole"})
    for path in ("/v1/studies", "/v1/studies/a/folder.zip", "/v1/problems", "/v1/data", "/healthz"):
        api.call("GET", path)
    api.call("DELETE", f"/v1/uploads/{upload['name']}")
    api.call("DELETE", "/v1/studies/a")
    api.assert_all_worked()
