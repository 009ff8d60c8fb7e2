"""Clients behind a real nginx, with the configuration that brood ships."""

import getpass
import http.client
import json
import os
import ssl
import time
from types import SimpleNamespace

import pytest

from tests.system.harness import LAB_TOOLS, ROOT, free_port, listens, until

TOKEN = {"BROOD_TOKEN": "secret"}
NEW_KEY = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]


def make_certificate(lab, name, *flags):
    files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
    assert lab.spawn(LAB_TOOLS / "openssl", *NEW_KEY, *files, *flags).wait() == 0


def start_proxy(lab, names):
    make_certificate(lab, "ca", "-addext", "keyUsage=keyCertSign")
    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    make_certificate(lab, "server", *signed, "-addext", f"subjectAltName={names}")
    router = lab.router("--heartbeat-timeout=2", token="secret")
    ports = {"8080": router.port, "8081": free_port(), "8443": free_port(), "8444": free_port()}
    servers = (ROOT / "deploy/nginx.conf").read_text().replace("/etc/brood", str(lab.folder))
    servers = servers.replace("listen ", "listen 127.0.0.1:")
    for usual, port in ports.items():
        servers = servers.replace(f":{usual}", f":{port}")
    (lab.folder / "nginx.conf").write_text(
        f"user {getpass.getuser()}; daemon off; master_process off; pid {lab.folder}/nginx.pid;\n"
        f"events {{}} http {{ access_log off; {servers} }}"
    )
    nginx = lab.spawn(LAB_TOOLS / "nginx", "-e", "stderr", "-c", lab.folder / "nginx.conf")
    until(lambda: nginx.process.poll() is not None or listens(ports["8443"]))
    assert nginx.process.poll() is None, nginx.log
    return SimpleNamespace(router=router, ports=ports, url=f"https://localhost:{ports['8443']}")


@pytest.fixture
def proxy(lab):
    return start_proxy(lab, "DNS:localhost")


def test_long_polls_and_large_blobs_pass_through(lab, proxy):
    worker = lab.worker(proxy.url, "--ca-file=ca.pem", env=TOKEN)
    until(proxy.router.slots)
    time.sleep(3)
    sent = proxy.router.put_blob(os.urandom(100 << 20))
    task = proxy.router.ended(proxy.router.submit({"reverse": sent}, blobs=[sent]))
    returned = proxy.router.call("GET", f"/v1/blobs/{task['result']}").body
    assert returned[::-1] == proxy.router.call("GET", f"/v1/blobs/{sent}").body
    assert "trying again" not in worker.log


def test_a_study_runs_and_its_dashboard_takes_changes(lab, proxy):
    environment = TOKEN | {"BROOD_CA_FILE": "ca.pem"}
    lab.worker(proxy.url, env=environment)
    study = ["producer", proxy.url, lab.study_file(), "--port", proxy.ports["8081"], "--json"]
    producer = lab.start(*study, env=environment)
    until(lambda: producer.dashboard("secret").get("/v1/study")["evaluations"])
    trust = ssl.create_default_context(cafile=lab.folder / "ca.pem")
    browser = http.client.HTTPSConnection("localhost", proxy.ports["8444"], context=trust)
    headers = {"Authorization": "Bearer secret", "Origin": f"https://localhost:{browser.port}"}
    browser.request("PATCH", "/v1/study", json.dumps({"stop": {"evaluations": 1}}), headers)
    assert browser.getresponse().status == 200
    assert producer.result()["failed"] == 0


@pytest.mark.parametrize(
    ("names", "host", "flags", "cause"),
    [
        ("DNS:localhost", "localhost", [], "unable to get local issuer certificate"),
        ("DNS:elsewhere", "localhost", ["--ca-file=ca.pem"], "hostname mismatch"),
        ("DNS:localhost", "127.0.0.1", ["--ca-file=ca.pem"], "IP address mismatch"),
    ],
)
def test_a_certificate_that_does_not_verify_ends_the_worker(lab, names, host, flags, cause):
    url = start_proxy(lab, names).url.replace("localhost", host)
    assert cause in lab.run("worker", url, *flags, env=TOKEN, status=1).log


def test_an_address_may_be_certified_and_a_ca_file_must_be_one(lab):
    url = start_proxy(lab, "IP:127.0.0.1").url.replace("localhost", "127.0.0.1")
    assert lab.run("health", url, "--ca-file=ca.pem").out == "ok\n"
    assert "no file of certificates" in lab.run("health", url, "--ca-file=ca.key", status=2).log
