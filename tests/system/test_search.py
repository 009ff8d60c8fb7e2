"""Studies from the command line."""

import json
import os
import pty
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import pytest

from tests.system.harness import BROOD, ROOT, Client, free_port, is_running, started_by, until


def search(lab, *flags):
    return lab.start("search", *flags, "--json").result()


def test_the_example_reaches_its_target(lab):
    result = search(lab, ROOT / "examples/bitvector.json")
    assert result["reached_target"]
    assert result["best"]["genome"] == [True] * 100
    lab.run("export", result["out"], "best.json")
    assert json.loads((lab.folder / "best.json").read_text()) == [True] * 100


def test_a_string_is_spelled(lab):
    study = lab.study_file(
        {"name": "string", "target": "Bälle"}, stop={"fitness": 5, "evaluations": 200_000}, seed=1
    )
    assert search(lab, study)["best"]["genome"] == "Bälle"


def test_budgets_are_exact_totals_and_a_moved_study_resumes(lab):
    study = lab.study_file(stop={"evaluations": 777})
    first = search(lab, study, "--out=a")
    assert first["evaluations"] == 777
    shutil.move(lab.folder / "a", lab.folder / "b")
    assert search(lab, study, "--out=b")["best"] == first["best"]
    extended = search(lab, study, "--out=b", "--evaluations=3001")
    assert extended["evaluations"] == 3001
    assert extended["seconds"] > first["seconds"]


def test_a_seed_repeats_a_search_on_one_slot(lab):
    study = lab.study_file(stop={"evaluations": 99})
    bests = [search(lab, study, "--workers=1", "--seed", seed)["best"] for seed in (1, 1, 2)]
    assert bests[0] == bests[1] != bests[2]


def test_the_clock_stands_without_workers_and_without_a_router(lab):
    flags = [lab.study_file(), "--minutes=0.01", "--port=0", "--json"]
    programs = [
        lab.start("search", *flags, "--workers=0", "--out=idle"),
        lab.start("producer", f"http://127.0.0.1:{free_port()}", *flags, "--out=lonely"),
    ]
    dashboards = [program.dashboard() for program in programs]
    time.sleep(1)
    for program, dashboard in zip(programs, dashboards, strict=True):
        assert dashboard.get("/v1/study")["seconds"] < 0.6
        program.stop()
        assert program.result()["best"] is None


def test_ctrl_c_reports_and_leaves_nothing_behind(lab):
    program = lab.start("search", lab.study_file(), "--out=s", "--json")
    until(lambda: program.dashboard().get("/v1/study")["evaluations"] > 100)
    assert "another brood" in lab.run("search", "study.json", "--out=s", status=1).log
    evaluators = started_by(program.pid)
    assert program.stop(signal.SIGINT) == 0
    assert evaluators
    assert not any(map(is_running, evaluators))
    assert {file.name for file in (lab.folder / "s").iterdir()} <= {
        "study.db",
        "study.db-lock",
        "study.db-wal",
        "study.db-shm",
    }
    assert json.loads(program.out)["evaluations"] > 100


def test_a_terminal_gets_a_live_line(lab):
    screen, terminal = pty.openpty()
    subprocess.run(
        [BROOD, "search", lab.study_file(), "--minutes=0.02"],
        cwd=lab.folder,
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        check=True,
    )
    shown = os.read(screen, 10_000).decode()
    assert shown.count("\r\033[K") > 2
    assert "slots busy, 0:0" in shown


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        ('{"problem": "bitvektor"}', "there are ball_detector, bitvector"),
        ('{"problem": {"name": "bitvector", "bits": 0}}', "bits must be a whole number from 1"),
        ('{"problem": "bitvector", "stop": {"hours": 1}}', "hours is no stop condition"),
        ('{"problem": "bitvector", "stopp": {}}', '"stopp" is no key'),
        (
            '{"problem": "bitvector", "algorithm": {"name": "sliding", "max_members": 3}}',
            "min_members must not be above",
        ),
        ('{"problem": "ball_detector"}', "needs data"),
        ('{"problem": ', "study.json"),
    ],
)
def test_a_wrong_study_file_is_named_and_creates_nothing(lab, study, cause):
    (lab.folder / "study.json").write_text(study)
    assert cause in lab.run("search", "study.json", "--out=s", status=2).log
    assert not (lab.folder / "s").exists()


@pytest.mark.parametrize(
    "flags",
    [
        ["--minutes=nan"],
        ["--evaluations=-1"],
        ["--seed=-1"],
        ["--role=goalie"],
        ["--max-macs=9"],
        ["--nonsense"],
    ],
)
def test_wrong_flags_are_misuse(lab, flags):
    lab.run("search", lab.study_file(), *flags, status=2)


def test_another_problem_or_a_newer_format_is_refused(lab):
    search(lab, lab.study_file(), "--out=s", "--evaluations=1")
    other = lab.study_file({"name": "bitvector", "bits": 5})
    assert "bits 100, not 5" in lab.run("search", other, "--out=s", status=2).log
    sqlite3.connect(lab.folder / "s/study.db").execute(
        "PRAGMA user_version = 99"
    ).connection.close()
    assert "newer brood" in lab.run("export", "s", "best.json", status=1).log


def test_when_every_evaluation_fails_the_search_says_why(lab):
    program = lab.run(
        "search",
        lab.study_file(),
        "--evaluations=2",
        "--json",
        "--run=bitvector=sh -c 'echo no licence >&2'",
        status=1,
    )
    assert json.loads(program.out)["failed"] == 2
    assert "no licence" in program.log.split("every evaluation failed")[1]


def test_a_killed_producer_collects_what_arrived_meanwhile(lab):
    port = free_port()
    command = [
        "producer",
        f"http://127.0.0.1:{port}",
        lab.study_file(),
        "--out=s",
        "--port=0",
        "--evaluations=1",
        "--json",
    ]
    producer = lab.start(*command)
    router = lab.router(port=port)
    until(lambda: router.get("/v1/queues")["queues"])
    producer.kill()
    worker = lab.worker(router)
    until(lambda: b'state="done"} 1' in router.call("GET", "/metrics").body)
    worker.stop()
    assert lab.start(*command).result()["best"]["id"] == 1


def test_a_worker_joins_a_search_with_the_printed_line(lab):
    program = lab.start(
        "search",
        lab.study_file(),
        "--workers=0",
        "--evaluations=50",
        "--json",
        env={"BROOD_TOKEN": "opensesame"},
    )
    url = program.says(r"BROOD_TOKEN=YOUR_TOKEN brood worker (\S+)\n")
    assert Client(url).call("GET", "/v1/queues").status == 401
    lab.start("worker", url, env={"BROOD_TOKEN": "opensesame"})
    assert program.result()["evaluations"] == 50
    assert "opensesame" not in program.log


def test_a_search_with_a_host_makes_a_token(lab):
    program = lab.start("search", lab.study_file(), "--workers=0", "--host=127.0.0.1")
    token = program.says(r"BROOD_TOKEN=(\w{32}) brood worker")
    assert program.dashboard().call("GET", "/v1/study").status == 401
    assert program.dashboard(token).call("GET", "/v1/study").status == 200


def test_the_python_example_submits_tasks(lab, router):
    lab.worker(router)
    example = lab.spawn(sys.executable, ROOT / "examples/submit_tasks.py", router.url)
    assert example.wait() == 0
    assert "[42, 1337] gives 1379" in example.out


def test_a_study_in_which_everything_fails_stops_early_and_resumes_once_mended(lab):
    answer = json.dumps({"result": {"outcomes": [{"error": "no licence"}]}})
    (lab.folder / "fail.sh").write_text(f"while read -r line; do echo '{answer}'; done")
    command = ["search", "--problem=bitvector", "--out=s", "--workers=1", "--json"]
    program = lab.run(*command, "--run=bitvector=sh fail.sh", status=1)
    assert json.loads(program.out)["failed"] == 50
    assert "stopped early; the last: no licence" in program.log
    assert lab.start(*command, "--evaluations=60").result()["best"]["id"] > 50


@pytest.mark.parametrize(
    ("problem", "algorithm", "setting"),
    [
        (
            {"name": "prey_capture", "predators": 12, "hidden": 64, "network": "recurrent"},
            {"name": "multi_agent_esp", "neurons": 2000},
            "neurons",
        ),
        (
            {"name": "bitvector", "bits": 100_000},
            {"name": "sliding", "populations": 100, "max_members": 10_000},
            "max_members",
        ),
    ],
)
def test_settings_that_cannot_fit_in_memory_are_refused_by_name(lab, problem, algorithm, setting):
    study = lab.study_file(problem, algorithm=algorithm)
    assert f"{setting} may be up to" in lab.run("search", study, "--out=s", status=2).log
    assert not (lab.folder / "s").exists()
