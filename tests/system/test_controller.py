"""Controllers in a user's own simulator, from `--simulator` to C that acts there."""

import json
import os
import shlex
import sys

import pytest

from tests.system.episodes import GYMNASIUM_PYTHON, gymnasium, mean_return
from tests.system.harness import ROOT, until
from tests.system.test_openapi import Described

LIFTERS = shlex.join([sys.executable, str(ROOT / "examples/two_lifters.py")])
TEST_SEEDS = range(1, 101)
# On the point's test seeds, standing still gives about -6, and the best policy about -1.5.
STEERS = -2.5


def point(*flags):
    return shlex.join([sys.executable, "-S", str(ROOT / "tests/system/simulator.py"), *flags])


def search(lab, simulator, *flags, status=0):
    words = ["search", "--simulator", simulator, "--workers=1", "--seed=1", "--out=s", "--json"]
    program = lab.run(*words, *flags, status=status)
    return json.loads(program.out) if status == 0 else program.log


def resets(lab):
    return [json.loads(line) for line in (lab.folder / "episodes.log").read_text().splitlines()]


def test_a_controller_from_two_workers_outlasts_one_and_returns_in_c_what_was_reported(
    lab, quick_router
):
    workers = [lab.worker(quick_router, "controller", "--simulator", LIFTERS) for _ in range(2)]
    until(lambda: quick_router.slots() == 2)
    # The producer has no simulator of its own.
    words = ["producer", quick_router.url, "--problem=controller", "--port=0", "--out=s", "--json"]
    producer = lab.start(*words, "--seed=1")
    client = producer.dashboard()
    until(lambda: client.get("/v1/study")["steps"] > 20_000)
    workers[0].kill()
    steps = client.ok("PATCH", "/v1/study", {"paused": True})["steps"] + 100_000
    client.ok("PATCH", "/v1/study", {"paused": False, "stop": {"steps": steps}})
    result = producer.result()
    assert result["failed"] == 0
    assert steps <= result["steps"] < steps + 10_000
    test = result["test"]
    assert test["low"] < test["return"] < test["high"]
    first = lab.start("show", "s").dashboard().get("/v1/progress")["improvements"][0]
    assert result["best"]["fitness"] > first["fitness"]

    assert f"{test['return']:.5g}" in lab.run("export", "s", "lifters.c").out
    in_c = mean_return(lab.folder / "lifters.c", LIFTERS, TEST_SEEDS)
    assert in_c == pytest.approx(test["return"], rel=0.03)  # Rounding may decide a ball's fall.


def test_candidates_share_new_seeds_and_only_a_confirmed_one_is_the_best(lab):
    result = search(lab, point(), "--steps=20000")
    *searched, tested = resets(lab)
    assert tested == list(TEST_SEEDS)
    assert result["steps"] == 12 * sum(map(len, searched))
    assert 20_000 <= result["steps"] < 20_500
    heats = [seeds for seeds in searched[1:] if seeds[0] > 1_050_000_000]
    assert all(len(set(seeds)) == 1 for seeds in heats)
    assert len({seeds[0] for seeds in heats}) > 0.9 * len(heats)

    api = Described(lab.start("show", "s").dashboard(), "producer.yaml")
    confirmed = api.call("GET", "/v1/individuals?origin=confirming")["individuals"]
    assert result["best"]["id"] in [row["id"] for row in confirmed]
    assert result["best"]["metrics"]["episodes"] == 40
    luckiest = api.call("GET", "/v1/individuals?sort=fitness&limit=1")["individuals"][0]
    assert luckiest["fitness"] > result["best"]["fitness"]
    assert result["test"]["return"] > STEERS

    progress = api.call("GET", "/v1/progress")
    assert progress["sample"]["steps"] == sorted(progress["sample"]["steps"])
    assert api.call("GET", "/v1/study")["steps"] == result["steps"]
    episode = api.call("GET", f"/v1/individuals/{result['best']['id']}/view?name=episode")[
        "episode"
    ]
    (places,), (choices,) = episode["observations"], episode["actions"]
    moves = [after - before for before, after in zip(places, places[1:], strict=False)]
    assert moves == pytest.approx([0.2 * (choice - 1) for choice in choices[:11]], abs=1e-4)
    assert api.call("GET", "/v1/individuals/1/view?name=episode")["episode"] is None


@pytest.mark.parametrize(("network", "unit"), [("feed_forward", "0.001"), ("recurrent", "1000")])
def test_the_onnx_file_takes_raw_observations_of_any_unit(lab, network, unit):
    simulator = point("--unit", unit)
    study = lab.study_file({"name": "controller", "network": network})
    test = search(lab, simulator, study, "--steps=20000")["test"]
    assert test["return"] > STEERS
    lab.run("export", "s", "point.onnx")
    evaluated = lab.run("evaluate", "point.onnx", "--simulator", simulator, "--json").out
    assert json.loads(evaluated)["return"] == pytest.approx(test["return"], rel=0.05)
    assert "and this is" in lab.run("evaluate", "point.onnx", "--simulator", LIFTERS, status=2).log


@pytest.mark.parametrize(
    "algorithm", ["esp", "sane", "multi_agent_esp", "es", "steady_state_es", "vopaes", "sliding"]
)
def test_each_algorithm_gives_a_champion_through_a_resume(lab, algorithm):
    simulator = point("--agents=2") if algorithm == "multi_agent_esp" else point()
    search(lab, simulator, "--algorithm", algorithm, "--evaluations=50")
    result = search(lab, simulator, "--evaluations=120")
    assert (result["evaluations"], result["failed"], result["test"]["episodes"]) == (120, 0, 100)
    lab.run("export", "s", "first.onnx", "--individual=1")


def test_a_study_whose_time_is_up_still_confirms_and_tests(lab):
    words = ["search", "--simulator", point(), "--workers=1", "--out=s", "--json"]
    program = lab.start(*words)
    client = program.dashboard()
    until(lambda: client.get("/v1/study")["best"])
    assert program.stop() == 0
    assert "test" not in json.loads(program.out)
    assert "has not been tested" in lab.run("export", "s", "point.c").out
    assert search(lab, point(), "--minutes=0")["test"]["episodes"] == 100


@pytest.mark.parametrize("sound_resets", ["0", "1"], ids=["in the survey", "on a worker"])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("crash", ['exited with status 1 without answering "step"', "the wheel came off"]),
        ("chatter", ["printed something other", "stepping...", "all else to stderr"]),
        ("short", ["rewards has", "entries for"]),
        ("nan", ["gave a reward that is NaN"]),
        ("endless", ["never ends an episode", "--max-episode-steps"]),
    ],
)
def test_a_faulty_simulator_gets_an_error_that_says_so(lab, fault, words, sound_resets):
    simulator = point("--fault", fault, "--sound-resets", sound_resets)
    error = search(lab, simulator, "--max-episode-steps=50", status=1).rpartition("brood: ")[2]
    assert all(part in error for part in words), error


def test_a_simulator_that_hangs_is_ended_and_a_resume_may_raise_the_limit(lab):
    search(lab, point(), "--evaluations=3")
    # With the shorter limit, a busy machine may miss even the first answer.
    hanging = [point("--fault=hang"), "--accept-programs", "--simulator-timeout=0.5"]
    assert "hangs: it has not answered" in search(lab, *hanging, "--evaluations=30", status=1)
    assert search(lab, point(), "--simulator-timeout=20", "--evaluations=60")["evaluations"] == 60


def test_a_nan_in_one_episode_fails_its_candidate_alone(lab):
    result = search(lab, point("--fault=rare_nan"), "--evaluations=40")
    assert result["failed"] == 2  # One in each of its generations.
    assert result["test"]["episodes"] == 100


def test_a_studys_results_come_from_one_simulator(lab, router):
    search(lab, point(), "--evaluations=5")
    assert '"point"' in search(lab, point("--name=other"), "--accept-programs", status=2)
    assert "--accept-programs" in search(lab, point("--unit=2"), status=2)
    stray = lab.worker(router, "controller", "--simulator", point("--name=other"))
    lab.worker(router, "controller", "--simulator", point())
    until(lambda: router.slots() == 2)
    producer = lab.start("producer", router.url, "--port=0", "--out=s", "--json")
    client = producer.dashboard()
    stray.says('takes none from "other"')
    until(lambda: client.get("/v1/study")["evaluations"] > 100)
    assert client.get("/v1/study")["failed"] == 0


def test_only_a_flag_names_a_simulator_and_only_for_a_controller(lab, router):
    for arguments, words in [
        (["search", "--problem=controller"], "needs --simulator"),
        (["search", lab.study_file({"name": "controller", "simulator": "true"})], "simulator"),
        (["search", "--simulator=no-such-program"], "no program that can be run"),
        (["search", "--problem=bitvector", "--simulator", point()], "does not apply"),
        (["search", "--problem=bitvector", "--steps=5"], "steps are those of a --simulator"),
        (["worker", router.url, "controller"], "need --simulator"),
    ]:
        assert words in lab.run(*arguments, status=2).log
    assert not list(lab.folder.glob("brood-study-*"))


def test_a_lab_runs_a_controller_on_the_workers_that_it_names(lab, router):
    lab.worker(router, "controller:point", "--simulator", point())
    lab.worker(router, "controller", "--simulator", LIFTERS)
    client = lab.start("serve", "studies", "--port=0", "--router", router.url).dashboard()
    study = {"problem": {"name": "controller", "workers": "point"}, "stop": {"steps": 2000}}
    client.ok("POST", "/v1/studies", {"name": "a", "study": study})
    until(lambda: client.get("/v1/studies")[0]["state"] in ("ended", "failed"))
    assert client.get("/v1/studies/a/report")["tested"][0]["metrics"]["steps"] == 12 * 100


@pytest.mark.skipif(not os.access(GYMNASIUM_PYTHON, os.X_OK), reason="./run test installs it")
@pytest.mark.parametrize(
    "arguments", [["CartPole-v1"], ["Pendulum-v1", '{"max_episode_steps": 10}']], ids=str
)
def test_the_adapter_runs_gymnasiums_choices_and_numbers(lab, arguments):
    result = search(lab, gymnasium(*arguments), "--evaluations=4")
    lab.run("export", "s", "gym.c")
    in_c = mean_return(lab.folder / "gym.c", gymnasium(*arguments), TEST_SEEDS)
    assert in_c == pytest.approx(result["test"]["return"], rel=0.05)
