import functools
import os
import shutil
import signal
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.system.harness import BROOD, RELEASES, ROOT, Lab
from tests.system.image import Images
from tests.system.network import own_network
from tests.system.postgres import Postgres

# Under nohup every program that a test starts would ignore it too. A handler is not inherited.
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path) as lab:
        yield lab


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("database")) as lab:
        server = Postgres(lab)
        yield server
        server.crash()  # A clean end syncs every test's database, and a disk may be slow.


@pytest.fixture(params=["sqlite", "postgresql"])
def each_store(request, lab):
    """Runs a test once with each kind of store behind the lab's routers."""
    if request.param == "postgresql":
        lab.store = request.getfixturevalue("postgres").new_store()


@pytest.fixture
def router(lab):
    return lab.router()


@pytest.fixture
def quick_router(lab):
    """For tests of heartbeats: a lease ends three seconds after the last one."""
    return lab.router("--heartbeat-timeout=3")


@pytest.fixture
def network():
    """Moves the test itself into a network namespace, which `Host`s can join."""
    with own_network():
        yield


@pytest.fixture(scope="session")
def prefixes(tmp_path_factory):
    """What `./run install` leaves, by the image that holds each. Tests that use it belong in the
    xdist group `installed`. BROOD_INSTALLED may name a folder that has both already."""
    if installed := os.environ.get("BROOD_INSTALLED"):
        yield {name: Path(installed, name) for name in ("hub", "worker")}
        return
    folder = tmp_path_factory.mktemp("installed here")
    subprocess.run([ROOT / "run", "install", "hub", "--no-training"], cwd=folder, check=True)
    subprocess.run([ROOT / "run", "install", "worker"], cwd=folder, check=True)
    yield {"hub": folder / "hub", "worker": folder / "worker"}
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def images(tmp_path_factory, prefixes):
    """The stages of the Dockerfile, on a bare root: `images["hub"].run(lab, "brood", ...)`."""
    folder = tmp_path_factory.mktemp("images")
    with Lab(folder) as lab:
        stages = Images(lab, {f"/opt/{name}": prefix for name, prefix in prefixes.items()})
        # Built now, as Debian's packages are out of reach from a test's own network.
        yield {name: stages[name] for name in prefixes}
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def patches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rendered") / "patches"
    subprocess.run([BROOD, "render", folder, "--patches=900"], check=True)
    return folder


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """Gives a file of real data, or an archive's folder. They may not be passed on, so they are
    not in the repository."""
    folder = tmp_path_factory.mktemp("real")

    @functools.cache
    def find(name):
        file = Path(os.environ.get("BROOD_DATA", ROOT.parent / "shared"), name)
        if not file.exists():
            pytest.skip(f"{file} is missing")
        if not name.endswith(".tar.gz"):
            return file
        with tarfile.open(file) as tar:
            tar.extractall(folder, filter="data")
        return folder / file.name.removesuffix(".tar.gz")

    return find


@pytest.fixture(params=RELEASES)
def release(request, real):
    """Runs a test with the studies, models and router's store of each release."""
    return real(f"released/{request.param}.tar.gz")


@pytest.fixture
def real_patches(real):
    return real("data/ball/roboeireann.tar.gz")


@pytest.fixture
def genome(lab):
    return shutil.copy(ROOT / "examples/genome.json", lab.folder)
