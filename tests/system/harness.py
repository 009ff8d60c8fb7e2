"""Starts brood's real processes and talks to them. The benchmarks use it too."""

import contextlib
import hashlib
import http.client
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).parents[2]
BROOD = Path(os.environ.get("BROOD_PROGRAM", ROOT / "build/bin/brood")).resolve()
LAB_TOOLS = ROOT / ".conda/lab/bin"
RELEASES = ["e15424c", "0dfaef9"]  # The commits whose stored files must still open.
EVALUATOR = shlex.join([sys.executable, str(Path(__file__).with_name("evaluator.py"))])


def until(condition, seconds=60):
    """Gives the first true value of `condition`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def children_of(pid):
    found = []
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            found += map(int, file.read_text().split())
    return found


def started_by(pid):
    """The programs that a brood has started. Each is the child of a supervisor."""
    return [program for supervisor in children_of(pid) for program in children_of(supervisor)]


def is_running(pid):
    try:
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, url, token=None):
        self.url = url
        self.port = urlsplit(url).port
        self.token = token
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def call(self, method, path, body=None, **headers):
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body)
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 90)) as line:
            line.request(method, path, body, self.headers | headers)
            response = line.getresponse()
            return Answer(response.status, response.headers, response.read())

    def ok(self, method, path, body=None, **headers):
        answer = self.call(method, path, body, **headers)
        assert answer.status < 300, answer.body
        return answer.json if answer.body else None

    def get(self, path, **headers):
        return self.ok("GET", path, **headers)

    def submit(self, payload, type="test", **options):
        return self.ok("POST", "/v1/tasks", {"type": type, "payload": payload, **options})["id"]

    def task(self, id, wait=0):
        return self.get(f"/v1/tasks/{id}", Prefer=f"wait={wait}")

    def ended(self, id):
        return self.task(id, wait=60)

    def lease(self, count=1, wait=0, **worker):
        request = {"worker": {"id": "w", "types": ["test"]} | worker, "max_tasks": count}
        return self.ok("POST", "/v1/leases", request, Prefer=f"wait={wait}")["leases"]

    def report(self, lease, **outcome):
        """Whether the lease still held."""
        reports = [{"lease": lease["lease"], **outcome}]
        return not self.ok("POST", "/v1/reports", {"reports": reports})["lost"]

    def put_blob(self, blob):
        hash = hashlib.sha256(blob).hexdigest()
        self.ok("PUT", f"/v1/blobs/{hash}", blob)
        return hash

    def slots(self):
        return sum(worker["slots"] for worker in self.get("/v1/workers")["workers"])


class Program:
    def __init__(self, command, folder, name, **options):
        self.out_file, self.log_file = folder / f"{name}.out", folder / f"{name}.log"
        with self.out_file.open("w") as out, self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=log,
                **options,
            )
        self.pid = self.process.pid

    @property
    def out(self):
        return self.out_file.read_text()

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def says(self, pattern, seconds=60):
        until(lambda: self.process.poll() is not None or re.search(pattern, self.log), seconds)
        found = re.search(pattern, self.log)
        assert found, self.log
        return found[found.lastindex or 0]

    def dashboard(self, token=None):
        url, _, printed_token = self.says(r"dashboard: (\S+)\n").partition("/?token=")
        return Client(url, token or printed_token)

    def wait(self, seconds=300):
        return self.process.wait(seconds)

    def result(self, seconds=300):
        assert self.wait(seconds) == 0, self.log
        return json.loads(self.out)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)


class Lab(contextlib.AbstractContextManager):
    """A folder, and the programs that run in it."""

    def __init__(self, folder, store=None):
        self.folder = Path(folder)
        self.programs = []
        self.store = store

    def __exit__(self, *error):
        for program in reversed(self.programs):
            try:
                program.stop()
            except subprocess.TimeoutExpired:
                program.kill()
                raise
        for program in self.programs:
            assert not re.search("Sanitizer|runtime error:", program.log), program.log

    def spawn(self, *command, env=None, **options):
        inherited = {name: value for name, value in os.environ.items() if name != "BROOD_TOKEN"}
        own = {"XDG_CACHE_HOME": str(self.folder / "cache"), "TMPDIR": str(self.folder)}
        self.programs.append(
            Program(
                command,
                self.folder,
                len(self.programs),
                env=inherited | own | (env or {}),
                **options,
            )
        )
        return self.programs[-1]

    def start(self, *arguments, **options):
        return self.spawn(BROOD, *arguments, **options)

    def run(self, *arguments, status=0, **options):
        program = self.start(*arguments, **options)
        assert program.wait() == status, program.log
        return program

    def router(self, *flags, port=0, token=None, **options):
        """A client, whose `program` is the router."""
        store = ["--store", self.store] if self.store else []
        program = self.start(
            "router", "--port", port, *store, *flags, env={"BROOD_TOKEN": token or ""}, **options
        )
        client = Client(program.says(r"router: (\S+)\n"), token)
        client.program = program
        return client

    def worker(self, router, *flags, slots=1, **options):
        """`router` is a client, or addresses."""
        urls = getattr(router, "url", router)
        return self.start(
            "worker", urls, "--slots", slots, f"--run=test={EVALUATOR}", *flags, **options
        )

    def study_file(self, problem="bitvector", **keys):
        file = self.folder / "study.json"
        file.write_text(json.dumps({"problem": problem, **keys}))
        return file
