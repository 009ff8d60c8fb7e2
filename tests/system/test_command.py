"""A user's own program as the fitness."""

import contextlib
import json
import shlex
import signal
import sqlite3
import sys

import pytest

from tests.system.harness import ROOT, until

WALK = ROOT / "examples/walk.json"
PYTHON_WALK = f"--run=command={shlex.join([sys.executable, str(WALK.with_suffix('.py'))])}"


def program(lab, text):
    (lab.folder / "own.py").write_text(f"import json, sys\n{text}\n")
    return shlex.join([sys.executable, "own.py"])


def genomes(folder):
    with contextlib.closing(sqlite3.connect(folder / "study.db")) as database:
        return database.execute("SELECT genome FROM details ORDER BY id").fetchall()


@pytest.mark.parametrize(
    "run", [PYTHON_WALK, f"--run-with-flags=command={shlex.quote(str(WALK.with_suffix('.sh')))}"]
)
def test_the_examples_find_their_minimum(lab, run):
    best = lab.start("search", WALK, run, "--seed=1", "--json").result()["best"]
    assert best["fitness"] == -best["metrics"]["value"] > -0.1
    assert (best["genome"]["gait"], best["genome"]["arms"]) == ("march", True)
    assert best["genome"]["stride"] == pytest.approx(0.08, abs=0.005)


@pytest.mark.parametrize("algorithm", ["es", "steady_state_es", "vopaes", "cma_es", "sliding"])
def test_a_study_that_is_killed_and_resumed_tries_what_an_unbroken_one_does(lab, algorithm):
    study = lab.study_file(json.loads(WALK.read_text())["problem"], algorithm=algorithm, seed=3)
    search = ["search", study, PYTHON_WALK, "--workers=1"]
    lab.run(*search, "--out=broken", "--evaluations=25")
    running = lab.start(*search, "--out=broken")
    dashboard = running.dashboard()
    until(lambda: dashboard.get("/v1/individuals")["total"] > 50)
    running.kill()
    budget = f"--evaluations={len(genomes(lab.folder / 'broken')) + 40}"
    for folder in ("broken", "whole"):
        lab.run(*search, "--out", folder, budget)
    assert genomes(lab.folder / "broken") == genomes(lab.folder / "whole")


def test_a_generation_does_not_wait_for_a_frozen_workers_lease_to_end(lab):
    router = lab.router("--heartbeat-timeout=600")
    frozen, _ = (lab.start("worker", router.url, PYTHON_WALK, "--slots=1") for _ in range(2))
    until(lambda: router.slots() == 2)
    frozen.process.send_signal(signal.SIGSTOP)
    result = lab.start("producer", router.url, WALK, "--port=0", "--json").result(120)
    frozen.kill()
    assert (result["evaluations"], result["failed"]) == (1000, 0)


@pytest.mark.parametrize(
    ("flag", "text", "words"),
    [
        ("--run", "input(); 1 / 0", "ZeroDivisionError"),
        ("--run", "input(); print('loading weights', flush=True); input()", "loading weights"),
        ("--run", "for _ in sys.stdin: print('{\"result\": NaN}', flush=True)", "but is: NaN"),
        (
            "--run-with-flags",
            "sys.exit('no robot')",
            "status 1\n    The end of its stderr:\n    no robot",
        ),
        ("--run-with-flags", "print('score: nan')", 'ends in "score: nan"'),
    ],
)
def test_a_failure_shows_what_the_program_said(lab, flag, text, words):
    run = f"{flag}=command={program(lab, text)}"
    log = lab.run("search", WALK, run, "--evaluations=2", status=1).log
    assert words in log.partition("every evaluation failed")[2]


def stored_values(lab, search):
    """The value of each individual that succeeded, by its parameter x."""
    with contextlib.closing(sqlite3.connect(lab.folder / search / "study.db")) as database:
        rows = database.execute("SELECT genome, fitness FROM individuals JOIN details USING (id)")
        return {json.loads(genome)["x"]: value for genome, value in rows if value is not None}


ANSWERS_TWICE = """
import time
for task, line in enumerate(sys.stdin):
    answer = json.dumps({"result": json.loads(line)["payload"]["parameters"]["x"]})
    print(answer, flush=True)
    if task >= %d:
        time.sleep(%f)
        print(answer, flush=True)
"""
ONE_PARAMETER = {"name": "command", "parameters": {"x": {"type": "real", "min": 0, "max": 2}}}


@pytest.mark.parametrize(
    ("first_task", "delay", "evaluations"), [(0, 0.01, 3), (0, 0.4, 2), (1, 0, 8), (1, 0.02, 6)]
)
def test_a_second_answer_goes_to_no_other_candidate(lab, first_task, delay, evaluations):
    run = f"--run=command={program(lab, ANSWERS_TWICE % (first_task, delay))}"
    flags = ["--out=s", "--workers=1", f"--evaluations={evaluations}"]
    search = lab.start("search", lab.study_file(ONE_PARAMETER), run, *flags)
    search.wait()
    assert all(x == value for x, value in stored_values(lab, "s").items())
    assert "is broken" in search.log or "something other than one line" in search.log


def test_a_program_with_flags_is_judged_by_its_own_last_line(lab):
    (lab.folder / "own.sh").write_text('echo 7; echo "${1#--x=}"; (sleep 5; echo 9) &')
    flags = ["--run-with-flags=command=sh own.sh", "--out=s", "--workers=1", "--evaluations=20"]
    lab.run("search", lab.study_file(ONE_PARAMETER), *flags)
    values = stored_values(lab, "s")
    assert len(values) > 10
    assert all(value == x for x, value in values.items())


def test_a_missing_program_is_named_before_anything_runs(lab):
    assert (
        "./walker is no program" in lab.run("search", WALK, "--run=command=./walker", status=2).log
    )
    assert "pass --run command=COMMAND" in lab.run("search", WALK, status=2).log


def test_values_reach_a_program_as_they_are(lab):
    nasty = "$(touch hacked); 'a b\" `touch hacked`"
    parameters = {
        "text": {"type": "choice", "choices": [nasty]},
        "v": {"type": "vector", "size": 2, "min": -2, "max": -1},
    }
    study = lab.study_file({"name": "command", "type": "mine", "parameters": parameters})
    own = program(lab, "json.dump(sys.argv[1:], open('flags', 'w')); print('done\\n7')")
    search = lab.start("search", study, f"--run-with-flags=mine={own}", "--evaluations=1", "--json")
    best = search.result()["best"]
    text, vector = json.loads((lab.folder / "flags").read_text())
    assert (best["fitness"], text) == (7, f"--text={nasty}")
    assert json.loads(f"[{vector.removeprefix('--v=')}]") == best["genome"]["v"]
    assert not (lab.folder / "hacked").exists()


def test_a_strategy_resumes_only_with_its_settings(lab):
    problem = json.loads(WALK.read_text())["problem"]
    for members, status in ((6, 0), (8, 2)):
        study = lab.study_file(problem, algorithm={"name": "es", "members": members})
        search = lab.run("search", study, PYTHON_WALK, "--out=s", "--evaluations=3", status=status)
    assert "members 6, not 8" in search.log
