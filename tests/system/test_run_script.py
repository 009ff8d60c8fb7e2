"""How ./run gets a package manager and an environment, and runs steps in the background."""

import functools
import hashlib
import re
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.system.harness import ROOT, is_running, until

TOOLS = ["bash", "cat", "chmod", "curl", "mkdir", "mv", "rm", "sha256sum", "uname"]
MANAGER = b'#!/bin/sh\necho "$0 $*" >> calls\nmkdir -p "$5"\n'


@pytest.fixture
def set_up(tmp_path):
    """Runs the script in a bare checkout, pinned to a release on a local server."""
    for folder in ("release", "bin"):
        (tmp_path / folder).mkdir()
    for tool in TOOLS:
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    (tmp_path / "environment.yml").write_text("first")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "release")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        script = (ROOT / "scripts/environment.sh").read_text()
        script = re.sub("_release=.*", f"_release=http://127.0.0.1:{server.server_port}", script)
        script = re.sub("_sha256=.*", f"_sha256={hashlib.sha256(MANAGER).hexdigest()}", script)
        command = ["bash", "-euc", script + "\nuse_environment brood environment.yml"]
        yield lambda: subprocess.run(
            command, cwd=tmp_path, env={"PATH": f"{tmp_path}/bin"}, capture_output=True, text=True
        )
        server.shutdown()


def test_micromamba_is_fetched_and_used_only_when_the_environment_changes(tmp_path, set_up):
    (tmp_path / "release/micromamba-linux-64").write_bytes(MANAGER)
    assert "Fetching" in set_up().stderr
    assert set_up().stderr == ""
    (tmp_path / "environment.yml").write_text("second")
    assert "Fetching" not in set_up().stderr
    assert (tmp_path / "calls").read_text().count(".conda/micromamba env create") == 2


def test_a_download_with_another_checksum_is_never_run(tmp_path, set_up):
    (tmp_path / "release/micromamba-linux-64").write_bytes(MANAGER + b"# changed\n")
    result = set_up()
    assert result.returncode == 1
    assert "pinned checksum" in result.stderr
    assert not (tmp_path / "calls").exists()
    assert not list((tmp_path / ".conda").iterdir())


@pytest.mark.parametrize("name", ["micromamba", "mamba", "conda"])
def test_a_manager_on_the_path_is_used(tmp_path, set_up, name):
    (tmp_path / "bin" / name).write_bytes(MANAGER)
    (tmp_path / "bin" / name).chmod(0o755)
    assert set_up().returncode == 0
    assert f"bin/{name} env create" in (tmp_path / "calls").read_text()


def run_with_jobs(folder, script):
    command = ["bash", "-euc", f'source "$0"; {script}', ROOT / "scripts/background.sh"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


def test_a_job_in_the_background_stops_at_its_first_failure_and_fails_the_run(tmp_path):
    steps = "steps() { echo first; false; echo second; }"
    result = run_with_jobs(tmp_path, f"{steps}; start_job a when_idle steps; finish_job a; echo on")
    assert (result.returncode, result.stdout) == (1, "first\n")
    assert "a has failed" in result.stderr


def test_a_run_that_fails_leaves_no_program_of_its_jobs(tmp_path):
    steps = "steps() { sleep 600 & echo $! >pid; wait; }"
    script = f"{steps}; start_job a steps; until [[ -s pid ]]; do sleep 0.02; done; exit 3"
    assert run_with_jobs(tmp_path, script).returncode == 3
    until(lambda: not is_running(int((tmp_path / "pid").read_text())))
