"""The studies that each release wrote open, resume and export."""

import contextlib
import csv
import json
import re
import shlex
import shutil
import sqlite3
import sys

import h5py
import numpy as np
import pytest

from tests.system.harness import RELEASES

IN_EVERY_RELEASE = [
    "bits",
    "cascade",
    "classifier",
    "command-cma_es",
    "command-es",
    "command-random",
    "command-steady_state_es",
    "digits",
    "poles-esp",
    "poles-sane",
    "prey",
    "prices",
    "series",
]
STUDIES = {
    "e15424c": IN_EVERY_RELEASE,
    "0dfaef9": [
        *IN_EVERY_RELEASE,
        "classes",
        "command-noisy",
        "command-particle_swarm",
        "command-tree_search",
        "frames",
    ],
}
WITH_IMAGES = {"cascade", "classes", "classifier", "digits", "frames"}
WITH_DATA = WITH_IMAGES | {"prices", "series"}
WITH_MODELS = WITH_IMAGES | {"poles-esp", "poles-sane", "prey", "series"}
SUM_OF_PARAMETERS = """
import json, sys
for line in sys.stdin:
    parameters = json.loads(line)["payload"]["parameters"]
    print(json.dumps({"result": sum(parameters.values())}), flush=True)
"""


def each_study(among=None):
    """Runs a test for every study of every release, or for the studies `among` these names."""
    cases = [
        (commit, name)
        for commit in RELEASES
        for name in STUDIES[commit]
        if among is None or name in among
    ]
    return pytest.mark.parametrize(("release", "name"), cases, indirect=["release"])


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text())


def copy_of(lab, release, name):
    return shutil.copytree(release / "studies" / name, lab.folder / name)


def individuals(study):
    with contextlib.closing(sqlite3.connect(f"file:{study}/study.db?mode=ro", uri=True)) as db:
        return db.execute("SELECT * FROM individuals JOIN details USING (id)").fetchall()


def test_every_study_of_the_release_is_tested(release, expected):
    assert sorted(expected["studies"]) == sorted(STUDIES[release.name])


@each_study()
def test_a_study_opens_and_exports_every_format(lab, release, expected, name):
    study = copy_of(lab, release, name)
    stored = (study / "study.db").read_bytes()
    api = lab.start("show", study, "--port=0").dashboard()
    best = expected["studies"][name]["best"]
    assert api.get("/v1/study")["best"]["id"] == best
    assert api.get("/v1/individuals")["total"] == expected["studies"][name]["individuals"]

    lab.run("export", study, "best.json")
    genome = json.loads((lab.folder / "best.json").read_text())
    if name == "command-noisy":
        assert genome == api.get("/v1/recommendation")["recommended"]["parameters"]
    else:
        assert genome == api.get(f"/v1/individuals/{best}")["genome"]
    if name not in WITH_MODELS:
        assert "has no models" in lab.run("export", study, "best.onnx", status=2).log
        return
    for format in ["onnx", "c", "h5"] if name in WITH_IMAGES - {"frames"} else ["onnx", "c"]:
        lab.run("export", study, f"individual-{best}.{format}")
        exported = (lab.folder / f"individual-{best}.{format}").read_bytes()
        assert api.call("GET", f"/v1/individuals/{best}/model?format={format}").body == exported
        kept = study / f"kept-models/{best}.{format}"
        assert exported == kept.read_bytes() if kept.exists() else len(exported) > 100
    assert (study / "study.db").read_bytes() == stored


@each_study()
def test_the_command_that_made_a_study_resumes_it(lab, release, expected, name):
    study = copy_of(lab, release, name)
    before = individuals(study)
    data = {file: file.read_bytes() for file in study.glob("*.data")}
    evaluations = expected["studies"][name]["individuals"] + (1 if name in WITH_DATA else 30)
    search = lab.start(
        "search",
        release / f"sources/{name}.json",
        f"--out={study}",
        f"--evaluations={evaluations}",
        "--workers=1",
        f"--run=command={shlex.join([sys.executable, '-c', SUM_OF_PARAMETERS])}",
        "--json",
    )
    result = search.result()
    assert (result["evaluations"], result["failed"]) == (evaluations, 0)
    assert set(before) < set(individuals(study))
    if release.name == "e15424c":  # Later studies have fingerprints of the user's files.
        assert ("goes on with its stored data" in search.log) == (name in WITH_DATA)
    assert data == {file: file.read_bytes() for file in study.glob("*.data")}


@each_study(among=WITH_IMAGES - {"cascade"})
def test_old_models_get_their_old_figures(lab, release, name):
    def figures(report, title):
        """On the validation and the test split, without intervals."""
        overview = ("Its ", "  validation:", "  test:")
        rows = [line for line in report.splitlines() if not line.startswith(overview)]
        line = next(line for line in rows if title in line and re.search(r"\d\.\d", line))
        return [float(number) for number in re.findall(r"\d\.\d+", re.sub(r"\(.*?\)", "", line))]

    title = {"classifier": "average precision", "frames": "map50"}.get(name, "accuracy")
    old_title = "(all)" if (release.name, name) == ("e15424c", "digits") else title
    now = lab.run("export", copy_of(lab, release, name), "model.onnx").out
    before = (release / f"models/{name}.onnx.txt").read_text()
    assert figures(now, title) == pytest.approx(figures(before, old_title), abs=1e-3)


@each_study(among=WITH_IMAGES - {"cascade"})
def test_an_image_model_predicts_what_it_did(lab, release, name):
    def cells(text):
        rows = list(csv.reader(text.splitlines()))[1:]
        return [float(cell) if cell[-1].isdigit() else cell for row in rows for cell in row[1:]]

    before = (release / f"models/{name}.csv").read_text()
    files = dict.fromkeys(release / row["file"] for row in csv.DictReader(before.splitlines()))
    lab.run("export", copy_of(lab, release, name), "model.onnx")
    for model in ("model.onnx", release / f"models/{name}.onnx"):
        now = lab.run("predict", model, *files).out
        assert cells(now) == pytest.approx(cells(before), abs=2e-3 if name == "frames" else 1e-5)


@pytest.mark.parametrize("release", ["e15424c"], indirect=True)
def test_a_keras_file_made_anew_has_the_layers_and_weights_of_the_released_one(lab, release):
    def contents(path):
        with h5py.File(path) as file:
            groups = file["model_weights"]
            layers = [groups[name] for name in groups.attrs["layer_names"]]
            weights = [layer[name][()] for layer in layers for name in layer.attrs["weight_names"]]
            return json.loads(file.attrs["model_config"]), np.concatenate(weights, axis=None)

    study = copy_of(lab, release, "cascade")
    # An export would only hand on a kept file that the study knows of.
    with contextlib.closing(sqlite3.connect(study / "study.db", autocommit=True)) as db:
        db.execute("UPDATE details SET outcome = json_remove(outcome, '$.files.h5')")
    kept = sorted((release / "studies/cascade/kept-models").glob("*.h5"))
    assert len(kept) == 6
    for file in kept:
        lab.run("export", study, "model.h5", "--individual", file.stem)
        layers, weights = contents(lab.folder / "model.h5")
        old_layers, old_weights = contents(file)
        assert layers == old_layers
        assert weights == pytest.approx(old_weights, rel=1e-4, abs=1e-6)


def test_a_forecaster_forecasts_what_it_did(lab, release):
    def forecasts(text):
        return [float(row["y"]) for row in csv.DictReader(text.splitlines())]

    lab.run("export", copy_of(lab, release, "series"), "series.onnx")
    now = lab.run("predict", "series.onnx", release / "sources/log.csv").out
    before = (release / "models/series.csv").read_text()
    assert now.splitlines()[0] == before.splitlines()[0]
    assert forecasts(now) == pytest.approx(forecasts(before), abs=1e-4)


def test_other_settings_are_refused_by_name(lab, release):
    study = copy_of(lab, release, "classifier")
    refusal = lab.run("search", f"--out={study}", "--max-macs=9000", "--gray", status=2).log
    assert 'colour "keep", not "gray", and max_macs 8000, not 9000' in refusal


def test_every_flag_of_the_release_is_still_offered(lab, expected):
    flags = [offer.split() for offer in expected["offered"] if " --" in offer]
    flags = [flag for flag in flags if flag[1] != "--help"]
    helps = {command: lab.run(command, "--help").out for command in dict(flags)}
    assert [flag for flag in flags if not re.search(rf"{flag[1]}(?![\w-])", helps[flag[0]])] == []


def test_evaluate_says_that_a_released_model_may_know_the_images(lab, release):
    scored = lab.run("evaluate", release / "models/classifier.onnx", release / "sources/patches")
    assert "they may be among those scored" in scored.log
