"""Two machines with one folder, as over NFS. The second is this one with another boot id."""

import uuid

import pytest

from tests.system.harness import BROOD, until
from tests.system.mounts import spawner_with_mount


@pytest.fixture
def elsewhere(lab):
    (lab.folder / "boot_id").write_text(f"{uuid.uuid4()}\n")
    spawn = spawner_with_mount(lab, "mount --bind boot_id /proc/sys/kernel/random/boot_id")
    return lambda *words: spawn(BROOD, *words)


def test_a_study_is_open_on_one_machine_at_a_time(lab, elsewhere):
    search = lab.start("search", lab.study_file(), "--out=s", "--workers=1")
    until(lambda: search.dashboard().get("/v1/study")["best"])
    for command in (["show", "s"], ["export", "s", "best.json"]):
        refused = elsewhere(*command)
        assert refused.wait() == 1
        assert "study.db is open on another machine" in refused.log
    lab.start("show", "s").dashboard().get("/v1/study")
    lab.programs[-1].stop()
    search.stop()

    elsewhere("show", "s").dashboard().get("/v1/study")
    assert "open on another machine" in lab.run("search", "--out=s", status=1).log
    assert elsewhere("export", "s", "best.json").wait() == 0
