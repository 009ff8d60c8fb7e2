"""How ./run gets a package manager and an environment."""

import functools
import hashlib
import re
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.system.harness import ROOT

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
