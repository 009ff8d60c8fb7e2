"""What a command asks of a study: its problem, its stop conditions and its program."""

import json
import shlex
import sys

import pytest

from tests.system.harness import until

X = {"name": "command", "parameters": {"x": {"type": "real", "min": 0, "max": 1}}}


def distance_from(lab, name, optimum):
    """The flag for a program that answers with the squared distance."""
    (lab.folder / name).parent.mkdir(exist_ok=True)
    (lab.folder / name).write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    x = json.loads(line)['payload']['parameters']['x']\n"
        f"    print(json.dumps({{'result': (x - {optimum}) ** 2}}), flush=True)\n"
    )
    return f"--run=command={shlex.join([sys.executable, name])}"


@pytest.fixture
def frames(lab):
    lab.run("render", "frames", "--problem=frame_detector", "--frames=30")
    return "frames"


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ([], "frame_detector"),
        (["--role=classifier"], "ball_detector"),
        (["--ball-class=ball"], "ball_detector"),
    ],
)
def test_labelled_frames_are_for_a_frame_detector_unless_a_flag_says_patches(
    lab, frames, flags, problem
):
    search = lab.run("search", frames, *flags, "--evaluations=0", "--out=study")
    assert f"problem: {problem}, chosen" in search.log
    assert f"problem: {problem}, chosen" in lab.run("data", frames, *flags).log
    assert lab.start("show", "study").dashboard().get("/v1/study")["problem"]["name"] == problem
    # The stored problem counts on a resume, and not the data.
    lab.run("search", frames, "--evaluations=0", "--out=study")


def test_patches_are_for_a_ball_classifier(lab, patches):
    assert "problem: ball_detector, chosen" in lab.run("data", patches).log


@pytest.mark.parametrize("flag", ["--mirror", "--resize=32"])
@pytest.mark.parametrize("command", ["search", "data"])
def test_a_flag_for_another_problem_is_refused_by_name(lab, frames, command, flag):
    log = lab.run(command, frames, flag, status=2).log
    assert f"{flag.split('=')[0]} does not apply to the problem frame_detector" in log


def test_a_resume_by_its_folder_alone_keeps_the_budget(lab):
    first = lab.start("search", "--problem=bitvector", "--evaluations=20", "--workers=0", "--out=s")
    first.dashboard()
    first.stop()
    resumed = lab.start("search", "--out=s", "--json")
    assert resumed.result()["evaluations"] == 20
    assert "not yet met: evaluations 20" in resumed.log


@pytest.mark.parametrize(("target", "reached"), [(0.01, True), (-9.9, False)])
def test_a_study_that_minimises_stops_at_a_value_in_the_programs_sign(lab, target, reached):
    stop = {"value": target, "evaluations": 100}
    study = lab.study_file(X | {"goal": "minimise"}, stop=stop, seed=1)
    run = distance_from(lab, "walk.py", 0.2)
    result = lab.start("search", study, run, "--workers=1", "--json").result()
    assert result["reached_target"] == reached == (result["evaluations"] < 100)
    assert result["best"]["metrics"]["value"] <= 0.01


def test_a_target_that_would_be_misread_is_refused(lab):
    study = lab.study_file(X | {"goal": "minimise"}, stop={"fitness": 0.01})
    assert '"value"' in lab.run("search", study, "--workers=0", status=2).log
    assert "fitness" in lab.run("search", lab.study_file(stop={"value": 1}), status=2).log


def test_a_resume_takes_another_program_only_if_that_is_confirmed(lab):
    search = ["search", lab.study_file(X), "--out=study", "--workers=1"]
    lab.run(*search, distance_from(lab, "walk.py", 0.2), "--evaluations=3")
    lab.run(*search, distance_from(lab, "elsewhere/walk.py", 0.2), "--evaluations=4")
    for other in (distance_from(lab, "kick.py", 0.9), distance_from(lab, "walk.py", 0.5)):
        assert "--accept-programs" in lab.run(*search, other, "--evaluations=5", status=2).log
    lab.run(*search, other, "--evaluations=5", "--accept-programs")
    lab.run(*search, other, "--evaluations=6")


def test_a_study_stores_no_result_of_a_second_program_on_its_router(lab, router):
    for name, optimum in [("walk.py", 0.2), ("kick.py", 0.9)]:
        lab.start("worker", router.url, distance_from(lab, name, optimum), "--slots=1")
    until(lambda: router.slots() == 2)
    study = lab.study_file(X, algorithm="random")
    log = lab.run("producer", router.url, study, "--port=0", "--out=study", status=2).log
    assert all(word in log for word in ("walk.py", "kick.py", '"type"'))
    api = lab.start("show", "study").dashboard()
    optima = set()
    for row in api.get("/v1/individuals")["individuals"]:
        x = api.get(f"/v1/individuals/{row['id']}")["genome"]["x"]
        optima.add(row["fitness"] == pytest.approx((x - 0.2) ** 2))
    assert len(optima) == 1


def test_ask_gives_the_parameters_that_were_asked_for_even_if_they_were_tried(lab):
    study = lab.study_file(X | {"deterministic": True})
    for id in (1, 2):
        asked = json.loads(lab.run("ask", "s", study, '--parameters={"x": 0.5}').out)
        assert asked == {"id": id, "parameters": {"x": 0.5}}
        lab.run("tell", "s", id, 1)


def test_asks_at_the_same_moment_wait_for_each_other(lab):
    lab.run("ask", "s", lab.study_file(X, algorithm="random"))
    asks = [lab.start("ask", "s") for _ in range(4)]
    assert sorted(ask.result()["id"] for ask in asks) == [2, 3, 4, 5]
