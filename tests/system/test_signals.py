"""A command that is interrupted leaves no files of its own."""

import signal

import pytest

from tests.system.harness import until
from tests.system.slow_data import SLOW_STUDY, slow_data


@pytest.fixture
def temporary(lab):
    folder = lab.folder / "temporary"
    folder.mkdir()
    return folder


def start_and_await_files(lab, temporary, *words):
    # A test runner in the background of a shell ignores SIGINT, and so would its children.
    program = lab.start(
        *words,
        env={"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    until(lambda: any(temporary.glob("*/*/*")) or program.process.poll() is not None)
    assert program.process.poll() is None, program.log
    return program


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_training_removes_its_packed_data(lab, temporary, patches, genome, how):
    train = start_and_await_files(lab, temporary, "train", genome, patches, "--epochs=1000")
    assert train.stop(how) in (-how, 0)  # Once it has begun to train, it ends with a model.
    assert not list(temporary.iterdir())


def test_a_demo_removes_what_it_is_rendering(lab, temporary):
    start_and_await_files(lab, temporary, "demo").stop(signal.SIGINT)
    assert not list(temporary.iterdir())


def test_a_search_that_is_loading_leaves_no_folder(lab):
    with slow_data(lab.folder):
        search = lab.start("search", lab.study_file(**SLOW_STUDY), "--out=new/study")
        until((lab.folder / "new/study/.staging").exists, 20)
        assert search.stop() == -signal.SIGTERM
    assert not (lab.folder / "new").exists()


def test_the_next_command_removes_the_folder_of_a_killed_one_and_no_other(lab, temporary):
    def run_another():
        lab.run("--version", env={"TMPDIR": str(temporary)})
        return set(temporary.iterdir())

    demo = start_and_await_files(lab, temporary, "demo")
    demo.process.send_signal(signal.SIGSTOP)
    (temporary / "brood-backup").mkdir()
    before = set(temporary.iterdir())
    after = run_another()
    demo.kill()
    assert after == before
    assert run_another() == {temporary / "brood-backup"}
