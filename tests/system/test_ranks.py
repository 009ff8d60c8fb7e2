"""One perceptron over several ranks, and the problem digits."""

import csv
import hashlib
import io
import json
import os
import random
import signal
import subprocess
from xml.etree import ElementTree

import numpy
import pytest
from PIL import Image

from tests.system.c_programs import GCC
from tests.system.harness import BROOD, ROOT, children_of, is_running, started_by, until
from tests.system.mounts import spawner_with_mount

CLASSES = ["=left", "middle", "right"]


@pytest.fixture
def bars(lab):
    """Noisy images, each with a bright bar where its class says."""
    noise = random.Random(1)
    for place, name in enumerate(CLASSES):
        (lab.folder / "bars" / name).mkdir(parents=True)
        for number in range(40):
            pixels = [noise.randrange(100) + 150 * (i % 6 // 2 == place) for i in range(30)]
            Image.frombytes("L", (6, 5), bytes(pixels)).save(
                lab.folder / f"bars/{name}/{number}.png"
            )
    (lab.folder / "net.json").write_text('{"hidden": [21, 10], "learning_rate": 0.003}')
    return ["train", "net.json", "bars"]


@pytest.fixture
def container(lab):
    """Starts a program with process ids that begin at 1, and the folder shm as its /dev/shm."""
    (lab.folder / "shm").mkdir()
    own_ids = ["--pid", "--kill-child", "--mount-proc"]
    return spawner_with_mount(lab, "mount --bind shm /dev/shm", *own_ids)


def segment_of(launcher):
    """MPICH names a job's shared memory by the FNV-1a hash of a text with the launcher's id."""
    hash = 0x811C9DC5
    for byte in f"kvs_{launcher}_0".encode():
        hash = (hash ^ byte) * 0x01000193 % 2**32
    return f"mpich_shm_{hash:x}_0"


def classes_by(lab, model):
    rows = csv.DictReader(io.StringIO(lab.run("predict", model, "bars").out))
    return [row["class"] for row in rows]


def weights_in(model):
    """Of the first layer, whose 630 floats are the file's only field of that length."""
    start = model.index(b"\x22\xd8\x13") + 3
    return numpy.frombuffer(model, "<f4", 630, start)


def ranks_of(program):
    [launcher] = until(lambda: started_by(program.pid))
    return children_of(launcher)


@pytest.mark.parametrize("batch", [1, 16])
def test_any_grain_and_number_of_ranks_give_the_single_processs_weights(lab, bars, batch):
    train = [*bars, "--epochs=2", "--batch-size", batch, "--json"]
    alone = lab.start(*train, "--out=1.onnx").result()
    for ranks, grain in [(1, 4), (2, 0), (2, 2), (3, 64), (4, 5)]:
        spread = lab.start(*train, "--out=n.onnx", "--ranks", ranks, "--grain", grain).result()
        assert spread["curves"]["loss"] == pytest.approx(alone["curves"]["loss"], rel=1e-4)
        one, many = (weights_in((lab.folder / f"{name}.onnx").read_bytes()) for name in "1n")
        assert many == pytest.approx(one, abs=1e-5)
        held = [rank["parameters"] for rank in spread["ranks"]]
        assert (len(held), sum(held)) == (ranks, 31 * 21 + 22 * 10 + 11 * 3)


def test_each_rank_reports_its_messages_and_its_time(lab, bars):
    flags = ["--ranks=2", "--grain=5", "--epochs=3", "--batch-size=50", "--timeline=t.svg"]
    first, second = lab.start(*bars, *flags, "--json").result()["ranks"]
    # The layers have 2 + 3, 1 + 1 and 0 + 1 groups. An epoch has two steps and a validation.
    assert (first["forward_messages"], second["forward_messages"]) == (9 * 3, 9 * 5)
    assert (first["backward_messages"], second["backward_messages"]) == (6 * 4, 6 * 3)
    assert min(first[f"{kind}_seconds"] for kind in ("computing", "communicating")) > 0
    assert "rank 1" in "".join(ElementTree.parse(lab.folder / "t.svg").getroot().itertext())


def test_a_dead_rank_ends_the_run_and_other_ranks_resume_it(lab, bars):
    train = [*bars, "--epochs=60", "--batch-size=4", "--json"]
    whole = lab.start(*train, "--out=whole.onnx").result()
    program = lab.start(*train, "--out=m.onnx", "--ranks=2", "--grain=1", "--checkpoint-seconds=0")
    program.says("epoch 3 of")
    ranks = ranks_of(program)
    os.kill(ranks[1], signal.SIGKILL)
    assert program.wait() == 1
    assert "a rank died" in program.log
    assert "resumes it from m.onnx.checkpoint" in program.log
    until(lambda: not any(map(is_running, ranks)))

    for ranks in (1, 2):
        other = lab.run(*train, "--out=m.onnx", "--seed=2", "--ranks", ranks, status=2)
        assert "another genome, data or seed" in other.log
    resumed = lab.start(*train, "--out=m.onnx", "--ranks=3")
    assert resumed.result()["curves"]["loss"] == pytest.approx(whole["curves"]["loss"], abs=1e-4)
    assert "epoch 1 of" not in resumed.log
    assert classes_by(lab, "m.onnx") == ["'=left"] * 40 + ["middle"] * 40 + ["right"] * 40
    assert not (lab.folder / "m.onnx.checkpoint").exists()


def test_a_released_checkpoint_goes_on_with_its_own_split(lab, bars):
    def compact(value):
        return json.dumps(value, separators=(",", ":"), sort_keys=True)

    # Version 0.2 took every twelfth image for the validation, and another for the test.
    data = b""
    counts = []
    for turns in ({*range(12)} - {1, 7}, {1}):
        chosen = [(label, n) for label in range(3) for n in range(40) if n % 12 in turns]
        files = [lab.folder / f"bars/{CLASSES[label]}/{n}.png" for label, n in chosen]
        data += bytes(label for label, _ in chosen)
        data += b"".join(Image.open(file).tobytes() for file in files)
        counts.append(len(chosen))
    header = {"kind": "labelled images", "format": 1, "shape": [5, 6, 1], "classes": CLASSES}
    digest = hashlib.sha256(f"{compact(header | {'counts': counts})}\n".encode() + data).hexdigest()
    genome = json.loads((lab.folder / "net.json").read_text())
    genome |= {"weight_decay": 0.01, "batch_size": 128, "epochs": 2}
    identity = hashlib.sha256(f"{compact(genome)} 5 {digest}".encode()).hexdigest()
    position = {"identity": identity, "step": 1, "summed_loss": 0}
    position |= {"curves": {"loss": [7.0], "quality": [0.5]}}
    first_line = compact(position | {"kind": "a training's checkpoint", "format": 1}) + "\n"
    tables = bytes(3 * 4 * (31 * 21 + 22 * 10 + 11 * 3))
    (lab.folder / "old").write_bytes(first_line.encode() + tables)

    resumed = lab.start(*bars, "--epochs=2", "--seed=5", "--checkpoint=old", "--json")
    # With no weights, each class is as likely as the others.
    assert resumed.result()["curves"]["loss"] == pytest.approx([7, numpy.log(3)])
    assert "split of version 0.2" in resumed.log


def test_no_rank_outlives_a_killed_training(lab, bars):
    program = lab.start(*bars, "--epochs=1000", "--batch-size=1", "--ranks=2")
    program.says("epoch 1 of")
    ranks = ranks_of(program)
    assert len(ranks) == 2
    program.kill()
    until(lambda: not any(map(is_running, ranks)))


def test_a_killed_training_leaves_none_of_its_ranks_shared_memory(lab, bars, container):
    program = container(BROOD, *bars, "--epochs=1000", "--batch-size=1", "--ranks=2")
    program.says("epoch 1 of")
    program.kill()
    assert list(lab.folder.glob("shm/mpich_*")) == []


def test_ranks_start_though_a_killed_job_had_their_launchers_process_id(lab, bars, container):
    prefix = GCC.parents[1]
    mpi = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmpi"]
    source = ROOT / "tests/system/killed_rank.c"
    subprocess.run([GCC, source, *mpi, "-o", lab.folder / "job"], check=True)
    launcher = ["env", "UCX_TLS=self,sm", "UCX_MODULES=none", prefix / "bin/mpiexec.gforker"]
    container(*launcher, "-n", 2, "./job").wait()
    for pid in range(2, 200):
        (lab.folder / "shm" / segment_of(pid)).hardlink_to(lab.folder / "shm" / segment_of(1))

    assert container(BROOD, *bars, "--epochs=2", "--ranks=2", "--json").result(60)["epochs"] == 2
    # It did meet one of them, and removed it.
    assert len(list(lab.folder.glob("shm/mpich_*"))) == 198


def test_a_worker_evaluates_each_candidate_on_several_ranks(lab, bars):
    problem = {"name": "digits", "ranks": 2, "epochs": 20, "max_macs": 2000}
    search = ["search", lab.study_file(problem), "--data=bars", "--out=s", "--evaluations=2"]
    result = lab.start(*search, "--seed=1", "--json").result()
    assert result["best"]["metrics"]["ranks"] == 2
    assert result["best"]["metrics"]["macs"] <= 2000
    assert result["test"]["accuracy"] > 0.6
    assert "middle" in lab.run("export", "s", "best.onnx").out
    assert len(classes_by(lab, "best.onnx")) == 120
    lab.run("export", "s", "best.json")
    assert lab.start("train", "best.json", "bars", "--json").result()["epochs"] == 20


def test_ranks_are_not_for_a_detector(lab, genome, patches):
    assert "is for a perceptron" in lab.run("train", genome, patches, "--ranks=2", status=2).log


def test_the_example_reads_mnist(lab, real):
    search = lab.run(
        *("search", ROOT / "examples/digits.json", "--data", real("data/digits")),
        *("--evaluations=2", "--max-macs=50000", "--seed=1", "--json"),
    )
    assert "10 classes of 28x28 gray images" in search.log
    assert "10000 for the test" in search.log
    assert json.loads(search.out)["test"]["accuracy"] > 0.85
