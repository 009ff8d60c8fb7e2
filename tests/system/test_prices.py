"""The problem price_direction, on real prices."""

import json

import pytest

from tests.system.harness import ROOT

EXAMPLE = ROOT / "examples/prices-vopaes.json"


@pytest.fixture
def prices(real):
    return real("data/prices/AAPL.csv")


def test_the_report_has_unseen_days_and_the_baseline_beside_the_training_reward(lab, prices):
    search = ["search", EXAMPLE, "--data", prices, "--out=s", "--seed=1", "--evaluations=900"]
    result = lab.start(*search, "--json").result()
    assert result["best"]["metrics"]["always_stay"] == 535 / 1006
    assert result["best"]["fitness"] > 0.42  # Guessing gets a third.
    assert result["test"].keys() == {"reward", "always_stay"}
    assert "no forecast" in result["note"]
    report = lab.run(*search)
    assert "1006 days from 2011-01-03 to 2014-12-31" in report.log
    assert "from 2015-01-02" in report.log
    assert all(words in report.out for words in ("training:", "test:", "no forecast"))


def test_only_genomes_that_were_the_best_are_stored(lab, prices):
    lab.run("search", EXAMPLE, "--data", prices, "--out=s", "--evaluations=60")
    lab.run("export", "s", "best.json")
    assert len(json.loads((lab.folder / "best.json").read_text())["weights"]) == 3459 * 4 * 4 / 3
    rows = lab.start("show", "s").dashboard().get("/v1/individuals?sort=evaluation")["individuals"]
    beaten = min(rows[:12], key=lambda row: row["fitness"])["id"]
    assert "not stored" in lab.run("export", "s", "x.json", "--individual", beaten, status=1).log


def test_the_same_prices_from_a_german_spreadsheet_resume_the_study(lab, prices):
    rows = [line.split(",") for line in prices.read_text().splitlines()[1:]]
    lines = [f"{'.'.join(row[0].split('-')[::-1])};{row[4].replace('.', ',')}" for row in rows]
    (lab.folder / "kurse.csv").write_text("\r\n".join(["Apple", "Datum;Schluss", *lines[::-1]]))
    for file in (prices, "kurse.csv"):
        search = lab.run("search", EXAMPLE, "--data", file, "--out=s", "--evaluations=3")
    assert "resumed after 3" in search.log


def test_a_file_without_the_training_years_says_what_it_has(lab):
    (lab.folder / "new.csv").write_text("Date,Close\n2020-01-02,1\n2020-01-03,2\n2020-01-06,3\n")
    log = lab.run("search", EXAMPLE, "--data=new.csv", status=1).log
    assert "from 2020-01-02 to 2020-01-06" in log
    assert "train_from" in log
