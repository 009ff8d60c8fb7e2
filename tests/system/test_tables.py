"""Recordings as loggers export them, through the commands that read them."""

import json
import os

import pytest

PROBLEM = {"name": "time_series", "outputs": ["y"], "epochs": 0}


@pytest.fixture
def samples(real):
    return real("samples/as-exported.tar.gz") / "series"


def search(lab, data, *flags, status=0):
    study = lab.study_file(PROBLEM)
    return lab.run(
        "search", study, "--data", data, "--json", "--evaluations=1", *flags, status=status
    )


@pytest.mark.parametrize("name", ["plain", "line-break-in-a-note", "two-sensors-in-turn"])
def test_an_exported_log_has_the_error_of_the_plain_one(lab, samples, name):
    lines = (samples / "plain/log.csv").read_text().splitlines()
    values = [float(line.split(",")[1]) for line in lines[-60:]]
    squares = [(later - now) ** 2 for now, later in zip(values, values[1:], strict=False)]
    result = json.loads(search(lab, samples / name).out)
    assert result["test"]["persistence_mse"] == pytest.approx(sum(squares) / len(squares))


def test_the_first_row_out_of_order_is_named(lab, samples):
    log = search(lab, samples / "shuffled-rows", status=1).log
    assert "log.csv, line 6: " in log
    assert "is out of order" in log


def test_columns_in_another_order_resume_the_study_and_other_numbers_do_not(lab):
    rows = [{"a": step % 3, "b": step % 5, "y": step % 7} for step in range(100)]

    def save(header, cells):
        lines = [header, *([str(row[name]) for name in cells] for row in rows)]
        (lab.folder / "log.csv").write_text("\n".join(",".join(line) for line in lines))
        return "log.csv"

    search(lab, save("aby", "aby"), "--out=s")
    stored = (lab.folder / "s/training.data").read_bytes()
    assert "resumed after 1" in search(lab, save("ybA", "yba"), "--out=s").log
    assert (lab.folder / "s/training.data").read_bytes() == stored
    assert "column a" in search(lab, save("aby", "bay"), "--out=s", status=2).log


def test_the_audit_needs_no_outputs_and_names_sensors_and_gaps(lab):
    steps = [step for step in range(101) if step != 30]
    rows = [f"{step};{sensor};{step},5" for step in steps for sensor in ("north", "south")]
    (lab.folder / "log.csv").write_text("\n".join(["Hall 2", "time;sensor;y", "s;;m", *rows]))
    audit = lab.start("data", "log.csv", "--problem=time_series", "--json").result()
    assert audit["splits"]["train"]["counts"] == {"rows": 140}
    assert "log.csv#south after row 30" in [warning["file"] for warning in audit["warnings"]]
    assert audit["columns"] == [{"name": "y", "low": 0.5, "high": 100.5, "missing": 0}]
    assert audit["rate"] == {"step": 1, "column": "time"}
    assert audit["gaps"][1] == {
        "file": "log.csv#south",
        "after_row": 30,
        "rows": 1,
        "lacks": "rows",
    }


def test_a_pipe_among_the_files_is_refused(lab):
    (lab.folder / "logs").mkdir()
    os.mkfifo(lab.folder / "logs/live.csv")
    assert "live.csv" in search(lab, "logs", status=1).log


@pytest.mark.parametrize("kind", ["readings", "empty lines"])
def test_a_table_takes_less_memory_than_three_times_its_file(lab, kind):
    def peak_bytes(rows, filler):
        row = ",".join(f"0.{number}123" for number in range(8))
        text = "y,a,b,c,d,e,f,g\n" + f"{row}\n" * rows + "\n" * filler
        (lab.folder / "log.csv").write_text(text)
        study = lab.study_file(PROBLEM)
        program = lab.start("search", study, "--data=log.csv", "--workers=0")
        program.dashboard()
        with open(f"/proc/{program.pid}/status") as status:
            peak = next(line for line in status if line.startswith("VmHWM"))
        program.stop()
        return 1024 * int(peak.split()[1])

    least = peak_bytes(100, 0)
    most = peak_bytes(200_000, 0) if kind == "readings" else peak_bytes(100, 10_000_000)
    assert most - least < 3 * (lab.folder / "log.csv").stat().st_size
