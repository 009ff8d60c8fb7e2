"""The problem time_series and the algorithm examm, from CSV files to forecasts."""

import base64
import csv
import io
import json
import math
import random
import struct
from statistics import mean

import pytest

from tests.system.harness import ROOT, until

PROBLEM = {"name": "time_series", "outputs": "=Level", "horizon": 2, "learning_rate": 0.02}


@pytest.fixture
def waves(lab):
    """Only a network with a memory can tell whether the level is rising."""
    rows = [f"t{step},{50 + 10 * math.sin(step / 3):.4f},{step % 5}" for step in range(6000)]
    (lab.folder / "waves.csv").write_text("\n".join(["Time,=Level,Other", *rows]))
    return "waves.csv"


@pytest.mark.parametrize("place", ["workers", "producer"])
def test_a_search_learns_what_no_linear_fit_can(lab, place):
    """The level follows a push two rows later, up to its limits."""
    noise = random.Random(1)
    pushes = [noise.gauss(0, 1) for _ in range(4000)]
    rows = [f"{math.tanh(3 * pushes[step - 2])},{pushes[step]}" for step in range(4000)]
    (lab.folder / "valve.csv").write_text("\n".join(["=Level,push", *rows]))
    algorithm = {"name": "examm", "islands": 2, "members": 4, "breed_on": place}
    stop = {"fitness": -0.04, "evaluations": 3000}
    study = lab.study_file(PROBLEM, algorithm=algorithm, stop=stop, seed=1)
    result = lab.start("search", study, "--data=valve.csv", "--json").result()
    assert result["reached_target"]
    assert result["best"]["fitness"] == -result["best"]["metrics"]["mse"]
    assert result["test"]["mse"] < result["test"]["lagged_linear_mse"] / 3
    assert result["test"]["linear_mse"] < result["test"]["persistence_mse"]


def test_a_report_says_when_a_linear_fit_is_not_beaten(lab, waves):
    algorithm = {"name": "examm", "fitted_island": False}
    study = lab.study_file(PROBLEM | {"epochs": 0}, algorithm=algorithm, stop={"evaluations": 3})
    sentence = "On the test split it does not beat a linear fit on the latest rows."
    assert sentence in lab.run("search", study, "--data", waves, "--out=s").out
    assert sentence in lab.run("export", "s", "model.onnx").out
    assert sentence in lab.start("search", study, "--out=s", "--json").result()["shortfall"]


def test_no_innovation_number_has_two_meanings_after_kills(lab, waves):
    study = lab.study_file(PROBLEM | {"epochs": 0}, algorithm={"name": "examm", "members": 2})
    search = ["search", study, "--data", waves, "--out=s"]
    for enough in (100, 200):
        program = lab.start(*search, "--workers=1")
        client = program.dashboard()
        until(lambda: client.get("/v1/study")["evaluations"] > enough)  # noqa: B023
        done = client.ok("PATCH", "/v1/study", {"paused": True})["evaluations"]
        program.kill()
    lab.run(*search, "--evaluations", done + 100)
    client = lab.start("show", "s").dashboard()
    meanings = {}
    for row in client.get("/v1/individuals?limit=1000")["individuals"]:
        genome = client.get(f"/v1/individuals/{row['id']}")["genome"]
        nodes = list(struct.iter_unpack("<qIHH", base64.b64decode(genome["nodes"])))
        for number, *part, _ in nodes:
            assert meanings.setdefault(number, part) == part
        for number, *ends, delay, _ in struct.iter_unpack(
            "<q4H", base64.b64decode(genome["edges"])
        ):
            part = [nodes[end][0] for end in ends], delay
            assert meanings.setdefault(number, part) == part
    # How many parts are bred depends on when the kills land.
    assert len(meanings) > 30


def test_an_exported_forecaster_predicts_with_the_error_of_its_report(lab, real):
    burners = real("data/series/coal-burners.tar.gz").with_name("2018_coal")
    search = ["search", ROOT / "examples/series-examm.json", "--data", burners, "--out=s"]
    test = lab.start(*search, "--evaluations=150", "--json").result()["test"]
    assert test["persistence_mse"] == pytest.approx(0.000694, abs=1e-6)
    assert test["linear_mse"] == pytest.approx(0.000653, abs=1e-6)
    assert test["lagged_linear_mse"] == pytest.approx(0.000466, abs=5e-6)
    report = lab.run("export", "s", "model.onnx").out
    assert all(words in report for words in ("next_state", "persistence mse", "linear mse"))
    assert "for Keras" in lab.run("export", "s", "model.h5", status=2).log

    errors = []
    for file in (burners / "burner_10.csv", burners / "burner_11.csv"):
        truths = [row["Main_Flm_Int"] for row in csv.DictReader(io.StringIO(file.read_text()))]
        *rows, beyond = csv.DictReader(io.StringIO(lab.run("predict", "model.onnx", file).out))
        assert int(beyond["row"]) == len(truths) + 1
        errors += [float(row["Main_Flm_Int"]) - float(truths[int(row["row"]) - 1]) for row in rows]
    assert mean(error**2 for error in errors) == pytest.approx(test["mse"], rel=1e-3)

    (lab.folder / "hall").mkdir()
    for name in ("burner_10.csv", "burner_11.csv"):
        (lab.folder / "hall" / name).symlink_to(burners / name)
    scored = lab.start("evaluate", "model.onnx", "hall", "--mistakes=worst", "--json").result()
    for metric in ("mse", "persistence_mse", "linear_mse", "lagged_linear_mse"):
        assert scored[metric] == pytest.approx(test[metric], rel=1e-3)
        low, high = scored["intervals"][metric]
        assert low < scored[metric] < high
    assert len(list((lab.folder / "worst").glob("*.png"))) == 20


def test_a_model_takes_rows_with_coarse_stamps_if_it_is_told_to(lab, waves):
    study = lab.study_file(PROBLEM | {"epochs": 0})
    lab.run("search", study, "--data", waves, "--evaluations=1", "--out=s")
    lab.run("export", "s", "model.onnx")
    rows = [f"12:00:{step // 2:02},{step},1" for step in range(20)]
    (lab.folder / "coarse.csv").write_text("\n".join(["Time,=Level,Other", *rows]))
    for command in ("predict", "evaluate"):
        assert "repeats the stamp" in lab.run(command, "model.onnx", "coarse.csv", status=1).log
    flags = ["model.onnx", "coarse.csv", "--time-column=none"]
    assert len(lab.run("predict", *flags).out.splitlines()) == 21
    assert lab.start("evaluate", *flags, "--json").result()["persistence_mse"] == 2 * 2


def test_a_cell_that_is_no_reading_is_named_and_no_study_is_begun(lab, waves):
    with (lab.folder / waves).open("a") as file:
        file.write("\nlast,high,1")
    log = lab.run("search", lab.study_file(PROBLEM), "--data", waves, "--out=s", status=1).log
    assert 'waves.csv, line 6002, column =Level: "high" is no number' in log
    assert not (lab.folder / "s").exists()


@pytest.mark.parametrize(
    "rest", [{}, {"genome": {"nodes": "A" * 24, "edges": "", "weights": "", "loss": math.nan}}]
)
def test_an_evaluator_that_gives_no_graph_back_fails_its_candidates(lab, waves, rest):
    answer = json.dumps({"result": {"outcomes": [{"fitness": 1} | rest]}})
    (lab.folder / "fake.sh").write_text(f"while read -r line; do echo '{answer}'; done")
    flags = ["--data", waves, "--evaluations=2", "--run=time_series=sh fake.sh"]
    assert "makes no sense" in lab.run("search", lab.study_file(PROBLEM), *flags, status=1).log


def test_another_algorithm_can_evolve_graphs_too(lab, waves):
    study = lab.study_file(PROBLEM | {"epochs": 1}, algorithm="sliding", stop={"evaluations": 40})
    result = json.loads(lab.run("search", study, "--data", waves, "--json").out)
    assert (result["evaluations"], result["failed"]) == (40, 0)
