"""Logs that would make a forecaster's figures untrue, from the search to the exported model."""

import csv
import json
import random
import shutil
import subprocess
from statistics import mean

import pytest

from tests.system.c_programs import GCC

STEPS_IN_C = """
#include <stdio.h>
#include <stdlib.h>
#include "meter.h"
int main(void) {
  double row[METER_INPUTS], forecast;
  float state[METER_STATE] = {0};
  void* scratch = malloc(METER_SCRATCH_BYTES);
  for (int times = 11; scanf("%lf %lf", &row[0], &row[1]) == 2; times = 1) {
    while (times-- > 0) meter_step(row, state, &forecast, scratch);
    printf("%.17g\\n", forecast);
  }
  free(scratch);
  return 0;
}
"""


@pytest.fixture
def cases(real):
    return real("samples/logs.tar.gz") / "true"


def search(lab, data, status=0, **settings):
    problem = {"name": "time_series", "outputs": ["y"], "epochs": 1} | settings
    flags = ["--data", data, "--out=s", "--evaluations=2", "--workers=1", "--json"]
    return lab.run("search", lab.study_file(problem, seed=1), *flags, status=status)


def report_of_model(lab, data, **settings):
    report = json.loads(search(lab, data, **settings).out)
    lab.run("export", "s", "model.onnx")
    return report


def evaluate(lab, *arguments):
    return json.loads(lab.run("evaluate", "model.onnx", *arguments, "--json").out)


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_a_meter_near_ten_million_is_forecast_as_its_report_says_in_onnx_and_c(lab, cases):
    log = cases / "meter/logs/a.csv"
    test = report_of_model(lab, log)["test"]
    assert test["mse"] < test["persistence_mse"] / 10
    assert evaluate(lab, log, "--split=test")["mse"] == pytest.approx(test["mse"], rel=1e-3)

    rows = rows_of(log.read_text())
    forecasts = [float(row["y"]) for row in rows_of(lab.run("predict", "model.onnx", log).out)]
    pairs = zip(forecasts[-300:-1], rows[-299:], strict=True)
    error = mean((forecast - float(row["y"])) ** 2 for forecast, row in pairs)
    assert error == pytest.approx(test["mse"], rel=0.05)

    assert "Both are doubles" in lab.run("export", "s", "meter.c").out
    (lab.folder / "main.c").write_text(STEPS_IN_C)
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "main.c", "meter.c", "-lm", "-o", "meter"]
    subprocess.run([GCC, *flags], cwd=lab.folder, check=True)
    inputs = "".join(f"{row['y']} {row['heater']}\n" for row in rows)
    printed = subprocess.check_output([lab.folder / "meter"], input=inputs, text=True)
    assert [float(line) for line in printed.split()] == pytest.approx(forecasts, rel=0, abs=1e-5)

    def last_forecasts(cell):
        lines = [f"{row['y']},{row['heater']}" for row in rows[:50]] + [f"{cell},1"]
        (lab.folder / "short.csv").write_text("\n".join(["y,heater", *lines]))
        in_onnx = rows_of(lab.run("predict", "model.onnx", "short.csv").out)[-1]["y"]
        given = "\n".join(lines).replace(",", " ")
        in_c = subprocess.check_output([lab.folder / "meter"], input=given, text=True).split()[-1]
        return float(in_onnx), float(in_c)

    assert last_forecasts("nan") == pytest.approx(last_forecasts(rows[49]["y"]), rel=0, abs=1e-3)


def test_a_constant_column_is_left_out_and_inputs_far_outside_are_named(lab, cases):
    case = cases / "constant_column"
    assert "never change in training: rpm" in search(lab, case / "logs").log
    lab.run("export", "s", "model.onnx")
    assert evaluate(lab, case / "later.csv")["mse"] == evaluate(lab, case / "same.csv")["mse"]
    (lab.folder / "hot.csv").write_text("y\n0.5\n0.6\n70\n0.4\n")
    log = lab.run("predict", "model.onnx", "hot.csv", case / "later.csv").log
    assert "hot.csv (70 in row 3): y lies far outside" in log
    assert "later.csv" not in log


def test_the_test_split_is_the_file_that_the_study_names(lab, cases):
    logs = cases / "named_test_file/logs"
    test = report_of_model(lab, logs, validation="b.csv", test="c.csv")["test"]
    for arguments in ([logs, "--split=test"], [logs], [logs / "c.csv", "--split=test"]):
        found = evaluate(lab, *arguments)
        assert found["forecasts"] == 599
        assert {name: found[name] for name in test} == pytest.approx(test, abs=1e-6)
    refusal = lab.run("evaluate", "model.onnx", logs / "a.csv", "--split=test", status=2).log
    assert "test split is c.csv" in refusal


def test_growing_exports_give_the_figures_of_the_latest(lab, cases):
    logs = cases / "growing_exports/logs"
    both = search(lab, logs)
    assert "Left out monday.csv, rows 1 to 2000: tuesday.csv holds the same rows" in both.log
    shutil.rmtree(lab.folder / "s")
    latest = json.loads(search(lab, logs / "tuesday.csv").out)
    for metric in ("persistence_mse", "lagged_linear_mse"):
        assert json.loads(both.out)["test"][metric] == latest["test"][metric]


def test_a_file_of_another_rate_is_neither_trained_on_nor_forecast(lab, cases):
    case = cases / "two_rates"
    assert "slow.csv are 10 min apart" in search(lab, case, status=1).log
    report_of_model(lab, case / "logs")
    for command in ("predict", "evaluate"):
        refusal = lab.run(command, "model.onnx", case / "slow.csv", status=1)
        assert "slow.csv are 10 min apart" in refusal.log
        assert refusal.out == ""
    lab.run("predict", "model.onnx", case / "slow.csv", "--time-column=none")


def test_a_code_for_no_reading_stops_the_search_until_missing_names_it(lab, cases):
    logs = cases / "missing_code/logs"
    assert "set missing to [-200]" in search(lab, logs, status=1).log
    test = report_of_model(lab, logs, missing=-200)["test"]
    assert test["mse"] < test["persistence_mse"] < 1
    assert evaluate(lab, logs, "--split=test")["mse"] == pytest.approx(test["mse"], rel=1e-3)
    forecasts = rows_of(lab.run("predict", "model.onnx", logs).out)
    assert min(float(row["y"]) for row in forecasts) > 0
    assert evaluate(lab, logs, "--missing", "9999,-999")["mse"] > 1


def test_a_short_file_has_the_sensors_of_the_study(lab):
    noise = random.Random(1)
    levels = {"north": 0, "south": 100}
    rows = [f"{name},{levels[name] + noise.random()}" for _ in range(200) for name in levels]
    (lab.folder / "log.csv").write_text("\n".join(["station,y", *rows]))
    (lab.folder / "now.csv").write_text("\n".join(["station,y", *rows[:4]]))
    report_of_model(lab, "log.csv")
    forecasts = rows_of(lab.run("predict", "model.onnx", "now.csv").out)
    assert [row["file"] for row in forecasts] == 2 * ["now.csv#north"] + 2 * ["now.csv#south"]


def test_a_model_that_loses_only_to_persistence_is_told_so(lab):
    noise = random.Random(1)
    rows = [min(step, 850) + 0.01 * noise.random() for step in range(1000)]
    (lab.folder / "log.csv").write_text("\n".join(map(str, ["y", *rows])))
    report = report_of_model(lab, "log.csv")
    assert report["test"]["gain_high"] < 0
    assert "On the test split it does not beat persistence" in report["shortfall"]
    assert evaluate(lab, "log.csv", "--split=test")["shortfall"] in report["shortfall"]
