"""Logs as their loggers and authors wrote them, from the file to a forecast in C."""

import csv
import json
import math
from datetime import datetime, timedelta

import numpy as np
import pytest

from tests.system.c_programs import CModel

# For each log: the file that is forecast, the problem's settings, and the form of its stamps.
PUBLISHED = {
    "ett": ("ETTh1.csv", {"outputs": "HUFL", "horizon": 3}, "%Y-%m-%d %H:%M:%S"),
    "air": ("AirQualityUCI.csv", {"outputs": "T", "missing": -200}, "%d/%m/%Y %H.%M.%S"),
    "room": ("datatest.txt", {"outputs": "CO2", "horizon": 10}, "%Y-%m-%d %H:%M:%S"),
}


def search(lab, data, *flags, **settings):
    study = lab.study_file({"name": "time_series", "epochs": 1} | settings, seed=1)
    return lab.run("search", study, "--data", data, "--workers=1", "--json", *flags)


def rows_of(file):
    """The first 1,200, read without brood. R's row names have no place in the header."""
    lines = file.read_text().splitlines()[:1201]
    header, *rows = csv.reader(lines, delimiter=";" if ";" in lines[0] else ",")
    return [dict(zip(header, row[-len(header) :], strict=True)) for row in rows]


def reading(cell):
    value = float(cell.replace(",", "."))
    return math.nan if value == -200 else value


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_log_is_forecast_in_c_as_by_predict_and_in_the_report(lab, real, name):
    file, settings, stamp_form = PUBLISHED[name]
    data = real("data/series/public-logs.tar.gz") / name
    output, horizon = settings["outputs"], settings.get("horizon", 1)
    test = json.loads(search(lab, data, "--evaluations=60", "--out=s", **settings).out)["test"]
    report = lab.run("export", "s", "log.c").out
    assert report.startswith(f"{output}, on the test split")
    assert f"MAE {test['mae']:.4g}" in report
    assert "rows to settle" in report
    lab.run("export", "s", "log.onnx")
    scored = lab.start("evaluate", "log.onnx", data, "--split=test", "--json").result()
    for metric in ("mse", "mae", "lagged_linear_mse", "baseline_mae", "coverage"):
        assert scored[metric] == pytest.approx(test[metric], rel=2e-3)

    rows = rows_of(data / file)
    (lab.folder / file).write_text("\n".join((data / file).read_text().splitlines()[:1201]))
    printed = csv.DictReader(lab.run("predict", "log.onnx", file).out.splitlines())
    predicted = {int(line["row"]) - 1: line for line in printed}
    model = CModel(lab.folder / "log.c", ["-O1", "-ffast-math"])
    columns = report.split("row: ")[1].split(", as in the files")[0].split(", ")
    stamps = [
        datetime.strptime(row.get("date") or f"{row['Date']} {row['Time']}", stamp_form)
        for row in rows
    ]
    state = np.zeros(model["STATE"], np.float32)
    forecasts = []
    for row, stamp in zip(rows, stamps, strict=True):
        clock = [stamp.hour + stamp.minute / 60 + stamp.second / 3600, stamp.weekday()]
        values = ([reading(row[column]) for column in columns] + clock)[: model["INPUTS"]]
        for _ in range(1 if forecasts else 11):
            (forecast,) = model.step(values, state)
        forecasts.append(forecast)

    assert len(predicted) > 900
    for row, line in predicted.items():
        assert forecasts[row - horizon] == pytest.approx(float(line[output]), rel=1e-4, abs=1e-3)
        assert float(line[f"{output}_low"]) < float(line[output]) < float(line[f"{output}_high"])
        beyond = timedelta(**{"minutes" if name == "room" else "hours": max(row - 1199, 0)})
        assert datetime.fromisoformat(line["stamp"]) == stamps[min(row, 1199)] + beyond
    # The air's sensors fail for days.
    assert np.isnan(forecasts).any() == (name == "air")


def test_a_model_that_reads_the_clock_refuses_rows_without_stamps(lab):
    rows = [f"{1_700_000_000 + 3600 * hour},{hour % 24 < 9:d}" for hour in range(500)]
    (lab.folder / "log.csv").write_text("\n".join(["time,y", *rows]))
    (lab.folder / "bare.csv").write_text("y\n0\n1\n")
    for clock in (True, False):
        search(lab, "log.csv", "--evaluations=1", f"--out={clock}", outputs="y", clock=clock)
        lab.run("export", clock, "model.onnx")
        log = lab.run("predict", "model.onnx", "bare.csv", status=int(clock)).log
        assert ("bare.csv has no stamps" in log) == clock


@pytest.mark.parametrize("name", ["newest_first", "header_again", "row_names", "dotted_times"])
def test_a_log_as_it_was_written_is_the_same_data_as_its_clean_copy(lab, real, name):
    case = real("samples/logs.tar.gz") / "reading" / name
    for folder in ("logs", "clean"):
        search(lab, case / folder, "--evaluations=1", f"--out={folder}", outputs="y")
    for file in ("training.data", "test.data"):
        assert (lab.folder / "logs" / file).read_bytes() == (
            lab.folder / "clean" / file
        ).read_bytes()


def test_empty_cells_are_not_scored(lab, real):
    logs = real("samples/logs.tar.gz") / "reading/empty_cells/logs"
    test = json.loads(search(lab, logs, "--evaluations=1", outputs="y").out)["test"]
    cells = [row["y"] for row in rows_of(logs / "a.csv")[-150:]]
    there = [float(cell) for cell in cells if cell not in ("", "NaN")]
    assert len(there) < len(cells)
    assert test["persistence_mse"] == pytest.approx(np.mean(np.diff(there) ** 2))
