"""A study's folder when it is damaged, read-only or mistaken for something else."""

import json
import math
import shlex
import shutil
import socket
import sys

import pytest

from tests.system.harness import BROOD

# A user's evaluator, which sends the files that its arguments name as the model's.
SENDS_FILES = """
import hashlib, json, pathlib, sys
for line in sys.stdin:
    outbox, files = pathlib.Path(json.loads(line)["outbox"]), {}
    for path in map(pathlib.Path, sys.argv[1:]):
        files[path.suffix[1:]] = hash = hashlib.sha256(path.read_bytes()).hexdigest()
        (outbox / hash).write_bytes(path.read_bytes())
    result = {"outcomes": [{"fitness": 1, "metrics": {}, "files": files}]}
    print(json.dumps({"result": result, "outbox": list(files.values())}), flush=True)
"""


def write_log(file, rows=300):
    file.write_text("x,y\n" + "".join(f"{i % 7},{math.sin(i / 5)}\n" for i in range(rows)))


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if not file.name.endswith(("-shm", "-lock"))}


@pytest.fixture
def series_file(lab):
    write_log(lab.folder / "log.csv")
    return lab.study_file({"name": "time_series", "outputs": ["y"]}, data="log.csv")


@pytest.fixture
def series(lab, series_file):
    lab.run("search", series_file, "--out=s", "--evaluations=2", "--workers=1")
    return lab.folder / "s"


@pytest.fixture
def detector(lab, patches):
    """A study whose evaluator sent a model that brood cannot read."""
    (lab.folder / "foreign.onnx").write_bytes(b"a graph of another program")
    program = shlex.join([sys.executable, "-c", SENDS_FILES, "foreign.onnx"])
    flags = ["--out=s", "--evaluations=1", "--workers=1", f"--run=ball_detector={program}"]
    lab.run("search", patches, *flags)
    return lab.folder / "s"


def test_changed_data_is_refused_with_what_differs_and_moved_data_is_not(lab, series):
    (lab.folder / "moved").mkdir()
    shutil.move(lab.folder / "log.csv", lab.folder / "moved")
    resume = ["search", "--out=s", "--data=moved/log.csv", "--evaluations=3"]
    lab.run(*resume)
    write_log(lab.folder / "moved/log.csv", rows=301)
    before = contents(series)
    refusal = lab.run(*resume, status=2).log
    assert "other data than moved/log.csv (changed: " in refusal
    assert contents(series) == before


def test_damaged_data_is_refused_by_name_and_nothing_is_deleted(lab, series):
    resume = ["search", "study.json", "--out=s", "--evaluations=3"]
    for name in ["test.data", "training.data", "fingerprint.json", "study.db"]:
        file = series / name
        whole = file.read_bytes()
        for damaged in [bytes(len(whole)), b"", None]:
            file.unlink() if damaged is None else file.write_bytes(damaged)
            before = contents(series)
            assert name in lab.run(*resume, status=1).log
            if name != "fingerprint.json":
                assert name in lab.run("export", "s", "model.onnx", status=1).log
            assert contents(series) == before
        file.write_bytes(whole)
    assert not (lab.folder / "model.onnx").exists()
    lab.run(*resume)


def test_a_foreign_model_is_exported_as_it_is_unless_it_is_damaged(lab, detector):
    lab.run("export", "s", "ball.onnx")
    assert (lab.folder / "ball.onnx").read_bytes() == b"a graph of another program"
    assert "sent only .onnx" in lab.run("export", "s", "ball.h5", status=2).log
    (detector / "kept-models/1.onnx").write_bytes(b"")
    assert "1.onnx is damaged" in lab.run("export", "s", "other.onnx", status=1).log
    assert not (lab.folder / "other.onnx").exists()


def test_a_foreign_model_gets_its_test_figures_from_onnx_runtime(lab, patches):
    lab.run("search", patches, "--out=own", "--evaluations=1", "--max-macs=5000")
    lab.run("export", "own", "own.onnx")
    graph = (lab.folder / "own.onnx").read_bytes().replace(b"Relu", b"Atan")
    (lab.folder / "foreign.onnx").write_bytes(graph)
    program = shlex.join(
        [sys.executable, "-c", SENDS_FILES, "foreign.onnx", "own/kept-models/1.outputs"]
    )
    flags = ["--evaluations=1", "--workers=1", f"--run=ball_detector={program}", "--json"]
    tested = lab.start("search", patches, *flags).result()["test"]
    scored = lab.start("evaluate", "foreign.onnx", patches, "--json").result()
    assert tested["average_precision"] == pytest.approx(scored["average_precision"], abs=1e-6)


def test_an_empty_database_starts_no_new_study(lab, detector, patches):
    (detector / "study.db").write_bytes(b"")
    assert "study.db is empty" in lab.run("search", patches, "--out=s", status=1).log
    assert (detector / "kept-models/1.onnx").exists()


def test_a_start_that_was_killed_is_begun_again(lab, series_file):
    (lab.folder / "s").mkdir()
    for name in [".starting", "training.data", "study.db"]:
        (lab.folder / "s" / name).touch()
    lab.run("search", series_file, "--out=s", "--evaluations=1")
    assert not (lab.folder / "s/.starting").exists()


def test_a_start_that_fails_leaves_nothing_behind(lab, series_file):
    (lab.folder / "own").mkdir()
    (lab.folder / "own/notes.txt").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for flag, status in [
            (f"--port={port}", 1),
            (f"--router-port={port}", 1),
            ("--run=time_series=/no/such/program", 2),
            ("--algorithm=cma_es", 2),
        ]:
            for out in [[], ["--out=new/deeper/"], ["--out=own"]]:
                lab.run("search", series_file, flag, *out, status=status)
    assert [path.name for path in lab.folder.iterdir() if path.is_dir()] == ["own"]
    assert [path.name for path in (lab.folder / "own").iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("lost", [[], ["shm"], ["shm", "wal"]])
def test_a_study_on_a_read_only_disk_opens(lab, series, lost):
    for suffix in lost:
        (series / f"study.db-{suffix}").unlink()

    def read_only(*arguments):
        script = 'mount --bind -o ro s s && exec "$@"'
        return lab.spawn("unshare", "-rm", "sh", "-c", script, "sh", BROOD, *arguments)

    export = read_only("export", "s", "model.onnx")
    assert export.wait() == 0, export.log
    assert read_only("show", "s", "--port=0").dashboard().get("/v1/individuals")["total"] == 2
    search = read_only("search", "--out=s")
    assert search.wait() == 1
    assert "Read-only file system" in search.log


def test_the_wrong_kind_of_thing_is_named_with_what_to_type(lab, series):
    (lab.folder / "model.onnx").write_bytes(b"")
    (lab.folder / "genome.json").write_text(json.dumps({"layers": []}))
    for command, what, advice in [
        (["search", "s", "--data=log.csv"], "a study's folder", "brood search --out s"),
        (["producer", "http://127.0.0.1:1", "s"], "a study's folder", "brood search --out s"),
        (["search", "study.json", "--data=s"], "a study's folder", "brood export s"),
        (["search", "model.onnx"], "an exported model", "brood predict model.onnx"),
        (["search", "genome.json"], "a genome", "brood train genome.json"),
        (["show", "log.csv"], "a table", "--data log.csv"),
        (["show", "study.json"], "a study file", "brood search study.json"),
        (["show", "s/study.db"], "a part of a study", "brood export s "),
        (["export", "model.onnx", "s"], "an exported model", "takes a study's folder first"),
    ]:
        log = lab.run(*command, status=2).log
        assert f" is {what}" in log
        assert advice in log
    assert '"outputs": ["COLUMN"]' in lab.run("search", "log.csv", status=2).log
    assert not list(lab.folder.glob("brood-study-*"))


@pytest.mark.parametrize("problem", ["ball_detector", "image_classifier"])
@pytest.mark.parametrize(
    "metrics", [7, [1], dict.fromkeys(["macs", "weights", "threshold", "latency_ms"], ["odd"])]
)
def test_metrics_of_any_type_leave_the_report_whole(lab, patches, problem, metrics):
    answer = {"result": {"outcomes": [{"fitness": 0.5, "metrics": metrics, "curves": "none"}]}}
    script = lab.folder / "odd.py"
    script.write_text(f"for _ in open(0): print({json.dumps(answer)!r}, flush=True)")
    flags = [f"--problem={problem}", f"--run={problem}={sys.executable} {script}", "--out=s"]
    report = lab.run("search", patches, *flags, "--evaluations=2").out
    assert "a fitness of 0.5000" in report
    assert "validation: " in report
