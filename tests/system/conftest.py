import os
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.system.harness import BROOD, ROOT, Lab


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path) as lab:
        yield lab


@pytest.fixture
def router(lab):
    return lab.router("--heartbeat-timeout", 1)


@pytest.fixture(scope="session")
def patches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rendered") / "patches"
    subprocess.run([BROOD, "render", folder, "--patches=900"], check=True)
    return folder


@pytest.fixture(scope="session")
def real_patches(tmp_path_factory):
    """RoboEireann's patches may not be passed on, so they are not in the repository."""
    archive = Path(
        os.environ.get("BROOD_DATA", ROOT.parent / "shared"), "data/ball/roboeireann.tar.gz"
    )
    if not archive.exists():
        (pytest.fail if "BROOD_DATA" in os.environ else pytest.skip)(f"{archive} is missing")
    folder = tmp_path_factory.mktemp("real")
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return folder / "roboeireann"
