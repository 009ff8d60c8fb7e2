"""Few, noisy trials: recommendations, trials by hand, and trials that users bring."""

import contextlib
import json
import shlex
import sqlite3
import sys

import pytest

from tests.system.harness import ROOT

GAIN = {"type": "real", "min": 0, "max": 2, "start": 0.5}
PROGRAM = """import json, random, sys
random.seed(1)
for line in sys.stdin:
    p = json.loads(line)["payload"]["parameters"]
    print(json.dumps(p), file=open("runs", "a"))
    print(json.dumps({}), flush=True)
"""
CLIFF = '{"error": "fell"} if p["gain"] > 1.3 else {"result": p["gain"] + random.gauss(0, 0.05)}'


def study(lab, parameters=None, keys=None, **settings):
    problem = {"name": "command", "parameters": parameters or {"gain": GAIN}, **settings}
    return lab.study_file(problem, seed=1, **(keys or {}))


def search(lab, file, answer, *flags):
    program = shlex.join([sys.executable, "-c", PROGRAM.format(answer)])
    return lab.start("search", file, f"--run=command={program}", "--out=study", "--json", *flags)


def runs(lab):
    return [json.loads(line) for line in (lab.folder / "runs").read_text().splitlines()]


def stored(lab, name="study"):
    with contextlib.closing(sqlite3.connect(lab.folder / name / "study.db")) as database:
        rows = database.execute(
            "SELECT origin, genome, fitness FROM individuals JOIN details USING (id)"
        )
        return [(origin, json.loads(genome), fitness) for origin, genome, fitness in rows]


def ask(lab, *words):
    return lab.start("ask", "study", *words).result()


def tell(lab, *words):
    return lab.start("tell", "study", *words, "--json").result()


@pytest.mark.parametrize(
    "algorithm", ["bayesian", "cma_es", "random", "particle_swarm", "tree_search"]
)
def test_under_noise_every_algorithm_tries_the_start_confirms_and_recommends(lab, algorithm):
    flags = ["--evaluations=40", "--workers=1", f"--algorithm={algorithm}"]
    result = search(lab, study(lab, noisy=True), CLIFF, *flags).result()
    trials, recommended = stored(lab), result["recommended"]
    assert len(runs(lab)) == 40, "a fall was run again"
    assert trials[0][:2] == ("start", {"gain": 0.5})
    assert [origin for origin, _, _ in trials[-3:]].count("confirming") == 2
    gain = recommended["parameters"]["gain"]
    assert 0.7 < gain < 1.3
    assert recommended["low"] < gain < recommended["high"] < recommended["low"] + 0.6
    lab.run("export", "study", "best.json")
    assert json.loads((lab.folder / "best.json").read_text()) == recommended["parameters"]


def test_a_long_study_recommends_what_it_has_repeated_and_expects_that_mean(lab):
    cost = '(100 + 3000 * (p["gain"] - 1) ** 2)'
    answer = f'{{"result": -{cost} * random.lognormvariate(-0.5, 1)}}'
    flags = ["--evaluations=1000", "--workers=1", "--algorithm=cma_es"]
    recommended = search(lab, study(lab, noisy=True), answer, *flags).result()["recommended"]
    own = [fitness for _, genome, fitness in stored(lab) if genome == recommended["parameters"]]
    assert recommended["trials"] == len(own) >= 40
    assert recommended["expected"] == pytest.approx(sum(own) / len(own))
    truth = -100 - 3000 * (recommended["parameters"]["gain"] - 1) ** 2
    assert -300 < recommended["low"] < truth < recommended["high"] < 0


def test_bayesian_is_the_default_keeps_away_from_falls_and_gives_values_their_own_sign(lab):
    file = study(lab, {"gain": GAIN, "idle": GAIN}, noisy=True, goal="minimise")
    answer = '{"result": 60 if p["gain"] > 1.3 else 20 - 5 * p["gain"] + random.gauss(0, 0.3)}'
    recommended = search(lab, file, answer, "--evaluations=50", "--workers=1").result()[
        "recommended"
    ]
    assert 13 < recommended["low"] < recommended["expected"] < recommended["high"] < 19
    assert sum(run["gain"] > 1.3 for run in runs(lab)) < 12
    dashboard = lab.start("show", "study").dashboard()
    assert dashboard.get("/v1/study")["algorithm"]["name"] == "bayesian"
    assert dashboard.get("/v1/recommendation")["recommended"] == recommended
    gain, idle = dashboard.get("/v1/parameters")["parameters"]
    assert gain["importance"] > 0.8 > 0.2 > idle["importance"]
    assert all(point["low"] <= point["mean"] <= point["high"] for point in gain["band"])


@pytest.mark.parametrize("algorithm", ["bayesian", "particle_swarm", "tree_search"])
def test_an_algorithm_serves_every_type_and_resumes_as_if_it_had_never_stopped(lab, algorithm):
    program = f"--run=command={sys.executable} {ROOT / 'examples/walk.py'}"
    words = [
        "search",
        ROOT / "examples/walk.json",
        program,
        f"--algorithm={algorithm}",
        "--seed=1",
        "--workers=1",
    ]
    lab.run(*words, "--out=whole", "--evaluations=45")
    for evaluations in (27, 45):
        lab.run(*words, "--out=parts", f"--evaluations={evaluations}")
    fitness = [one for _, _, one in stored(lab, "whole")]
    assert stored(lab, "parts") == stored(lab, "whole")
    assert sum(fitness[-15:]) > sum(fitness[:15])


@pytest.mark.parametrize("algorithm", ["cma_es", "sliding", "bayesian"])
def test_a_deterministic_study_runs_no_point_twice_and_ends_when_none_is_left(lab, algorithm):
    parameters = {
        "steps": {"type": "integer", "min": 1, "max": 4},
        "arms": {"type": "flag"},
        "gait": {"type": "choice", "choices": ["a", "b", "a", 3]},
        "held": {"type": "real", "min": 2, "max": 2},
        "also": {"type": "flag", "fixed": True},
    }
    file, answer = study(lab, parameters, deterministic=True), '{"result": p["steps"] + p["arms"]}'
    flags = [f"--algorithm={algorithm}", "--workers=3"]
    search(lab, file, answer, *flags, "--evaluations=10").result()
    result = search(lab, file, answer, *flags, "--evaluations=200").result()
    assert (result["evaluations"], result["exhausted"], result["best"]["fitness"]) == (24, True, 5)
    assert len(runs(lab)) == len({json.dumps(run) for run in runs(lab)}) == 24
    assert {(run["held"], run["also"]) for run in runs(lab)} == {(2, True)}


def test_a_final_failure_is_run_once_and_any_other_three_times(lab):
    answer = '{"error": "fell", "final": True} if p["gain"] > 1 else '
    answer += '{"error": "lost"} if p["gain"] < 0.3 else {"result": 1}'
    search(
        lab, study(lab), answer, "--algorithm=random", "--evaluations=20", "--workers=1"
    ).result()
    gains = [run["gain"] for run in runs(lab)]
    assert {gains.count(gain) for gain in gains if gain > 1} == {1}
    assert {gains.count(gain) for gain in gains if gain < 0.3} == {3}


@pytest.mark.usefixtures("each_store")
def test_the_router_retries_neither_a_final_failure_nor_a_task_that_may_fail(lab):
    router = lab.router()
    for options, report in [({}, {"final": True}), ({"may_fail": True}, {})]:
        id = router.submit(1, **options)
        router.report(router.lease()[0], error="fell", **report)
        task = router.task(id)
        assert (task["state"], task["attempts"], task["error"]) == ("failed", 1, "fell")


def test_several_objectives_give_a_front_of_trials_that_meet_the_constraints(lab):
    file = study(
        lab,
        {"gain": GAIN, "waste": GAIN},
        metric="speed",
        objectives={"speed": "maximise", "energy": "minimise"},
        constraints={"falls": {"max": 0}},
    )
    answer = '{"result": {"speed": p["gain"], "energy": p["gain"] ** 2 + p["waste"], '
    answer += '"falls": int(p["gain"] > 1.4)}}'
    result = search(lab, file, answer, "--evaluations=45", "--workers=1").result()
    front = [(one["metrics"]["speed"], one["metrics"]["energy"]) for one in result["front"]]
    assert len(front) >= 5
    assert front == sorted(front, reverse=True) == sorted(front, key=lambda one: -one[1])
    assert 1 < front[0][0] == result["best"]["fitness"] <= 1.4
    assert result["failed"] == sum(run["gain"] > 1.4 for run in runs(lab))


def test_a_person_asks_tells_corrects_and_strikes_out(lab):
    file = study(lab, noisy=True, keys={"stop": {"evaluations": 4}})
    assert ask(lab, file) == {"id": 1, "parameters": {"gain": 0.5}}
    assert ask(lab, '--parameters={"gain": 2}') == {"id": 2, "parameters": {"gain": 2}}
    assert tell(lab, 2, "--failed")["failed"] == 1
    assert tell(lab, 1, "70")["best"]["fitness"] == 70
    assert tell(lab, ask(lab)["id"], '{"value": 0.9, "note": "fine"}')["best"]["id"] == 1
    for words, cause in [
        ([1, "0,7"], "only a correction"),
        ([9, 1], "no trial 9"),
        ([1, "--correct", "fast"], "the result"),
        ([1, "--correct", "1,234"], "ambiguous"),
        ([1], "needs a RESULT"),
    ]:
        assert cause in lab.run("tell", "study", *words, status=2).log
    assert tell(lab, 1, "0,7", "--correct")["best"]["id"] == 3
    struck = tell(lab, 3, "--strike")
    assert (struck["evaluations"], struck["failed"], struck["best"]["fitness"]) == (2, 1, 0.7)

    last = [ask(lab)["id"], ask(lab)["id"]]
    assert "until those that are open are told" in lab.run("ask", "study", status=2).log
    tell(lab, last[0], "-0.5")
    assert "Recommended" in lab.run("tell", "study", last[1], 0.8).out
    assert "has made its 4 evaluations" in lab.run("ask", "study", status=2).log
    assert ask(lab, "--evaluations=9")["id"] == 6


def test_the_same_works_by_rest_and_an_open_trial_outlives_the_producer(lab):
    first = ask(lab, study(lab, noisy=True))
    producer = lab.start("search", "--out=study", "--by-hand")
    api = producer.dashboard()
    assert api.get("/v1/trials")["open"] == [first]
    api.ok("POST", "/v1/trials/1", {"result": 3})
    assert api.call("POST", "/v1/trials/1", {"result": 4}).status == 400
    assert api.ok("PUT", "/v1/trials/1", {"result": 0.3})["metrics"] == {"value": 0.3}
    assert (
        "ambiguous"
        in api.call("PUT", "/v1/trials/1", {"result": {"value": "1,050"}}).json["detail"]
    )
    assert api.ok("PUT", "/v1/trials/1", {"result": {"value": " 0,3"}})["metrics"] == {"value": 0.3}
    assert (
        "from 0 to 2" in api.call("POST", "/v1/trials", {"parameters": {"gain": 7}}).json["detail"]
    )
    second = api.ok("POST", "/v1/trials")
    producer.kill()
    assert tell(lab, second["id"], 0.1)["best"]["fitness"] == 0.3


@pytest.mark.parametrize(
    "text",
    [
        "gain,gait,lean[0],lean[1],value\n0.5,run,0,0.1,1.5\n1.5,march,0,0,failed\n9,run,0,0,2\n1,run,0.2,0,\n",
        "\ufeffTuesday\r\n\r\nValue;Gait;GAIN;note;lean[1];lean[0]\r\n1,5;Run;0,5;ok;0,1;0\r\n;;;;;\r\n"
        "Fell;march;1,5;;0;0\r\n2;run;9;;0;0\r\n;run;1;;0;0,2\r\n",
    ],
)
def test_earlier_trials_and_points_to_try_come_from_a_file_once(lab, text):
    (lab.folder / "trials.csv").write_text(text)
    parameters = {
        "gain": GAIN,
        "gait": {"type": "choice", "choices": ["march", "run"], "start": "run"},
        "lean": {"type": "vector", "size": 2, "min": -1, "max": 1, "start": 0},
    }
    file = study(lab, parameters, keys={"trials": "trials.csv", "try": [{"gain": 0.1}]})
    first = lab.start("ask", "study", file)
    assert first.result()["parameters"] == {"gain": 1, "gait": "run", "lean": [0.2, 0]}
    assert "3 of the 4 trials" in first.log
    assert ask(lab, file)["parameters"] == {"gain": 0.1, "gait": "run", "lean": [0, 0]}
    assert stored(lab) == [
        ("earlier", {"gain": 0.5, "gait": "run", "lean": [0, 0.1]}, 1.5),
        ("earlier", {"gain": 1.5, "gait": "march", "lean": [0, 0]}, None),
    ]
    assert tell(lab, 3, 1)["evaluations"] == 1


@pytest.mark.parametrize(("other", "value"), [("950.5", 1250), ('"950,5"', 1.25)])
def test_the_other_numbers_of_a_file_decide_what_a_comma_means(lab, other, value):
    (lab.folder / "trials.csv").write_text(f'gain,value\n1,"1,250"\n2,{other}\n')
    ask(lab, study(lab), "--trials=trials.csv")
    assert [fitness for _, _, fitness in stored(lab)] == [value, 950.5]


def test_a_file_of_trials_that_cannot_be_read_says_where_and_leaves_nothing(lab):
    for text, cause in [
        ("gain,speed\n1,2\n", "value"),
        ("gain,value\n1,2\nx,3\n", "line 3"),
        ("gain,value\n,2\n", "gain is missing"),
        ('gain,value\n1,"1,250"\n2,950\n', 'line 2: "1,250" is ambiguous'),
    ]:
        (lab.folder / "trials.csv").write_text(text)
        assert cause in lab.run("ask", "study", study(lab), "--trials=trials.csv", status=1).log
        assert not (lab.folder / "study").exists()


def test_from_carries_trials_into_other_ranges_and_the_model_goes_on_from_them(lab):
    search(lab, study(lab, noisy=True), CLIFF, "--evaluations=30", "--workers=1").result()
    inside = [trial for _, trial, _ in stored(lab) if trial["gain"] >= 0.8]
    wider = {"gain": {"type": "real", "min": 0.8, "max": 5}, "new": {"type": "flag", "fixed": True}}
    asked = lab.start("ask", "wider", study(lab, wider, noisy=True), "--from=study")
    assert 0.8 <= asked.result()["parameters"]["gain"] < 1.5
    assert f"{len(inside)} of the 30 trials of study" in asked.log
    assert [trial for _, trial, _ in stored(lab, "wider")] == [
        one | {"new": True} for one in inside
    ]


def test_a_tree_search_chooses_a_networks_layers(lab, patches):
    flags = ["--algorithm=tree_search", "--max-macs=8000", "--evaluations=4", "--json"]
    result = lab.start("search", patches, *flags).result()
    assert result["failed"] == 0
    assert result["best"]["metrics"]["macs"] <= 8000
