"""Trainings that start from other trainings' weights: within a study, and with `--from`."""

import contextlib
import hashlib
import json
import re
import shutil
import sqlite3
from pathlib import Path

import numpy
import pytest
from PIL import Image

from tests.system.harness import ROOT, Lab

pytestmark = pytest.mark.xdist_group("inheritance")  # So that `first` is searched once.
SMALL = ["--max-macs=8000", "--seed=1", "--workers=1", "--json"]


def individuals(study):
    with contextlib.closing(sqlite3.connect(study / "study.db")) as database:
        rows = database.execute(
            "SELECT origin, first_parent, genome, outcome "
            "FROM individuals JOIN details USING (id) ORDER BY id"
        )
        return [
            {
                "origin": origin,
                "parent": parent,
                "genome": json.loads(genome),
                **json.loads(outcome),
            }
            for origin, parent, genome, outcome in rows
        ]


def digests(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and "study.db-" not in file.name]
    return {file: hashlib.sha256(file.read_bytes()).digest() for file in files}


@pytest.fixture(scope="module")
def first(tmp_path_factory, patches):
    with Lab(tmp_path_factory.mktemp("first")) as lab:
        lab.run("search", patches, *SMALL, "--evaluations=18", "--out=first")
        return lab.folder / "first"


def test_children_and_longer_trainings_go_on_from_their_parents_through_a_resume(
    lab, patches, first
):
    lab.run("search", patches, *SMALL, "--evaluations=7", "--out=parts")
    lab.run("search", patches, *SMALL, "--evaluations=18", "--out=parts")
    whole = individuals(first)
    assert [one["weights"] for one in individuals(lab.folder / "parts")] == [
        one["weights"] for one in whole
    ]
    assert {"longer", "clone"} <= {one["origin"] for one in whole}
    for one in whole:
        if one["origin"] == "longer":
            parent = whole[one["parent"] - 1]
            assert one["metrics"]["samples"] > parent["metrics"]["samples"]
            assert one["curves"]["loss"][0] < whole[0]["curves"]["loss"][0]
        else:
            assert ("inherited" in one["metrics"]) == (one["parent"] is not None)

    # Only what may still be started from stays, and the study can do without that too.
    assert not all((first / "start-weights" / one["weights"]).exists() for one in whole)
    shutil.rmtree(lab.folder / "parts/start-weights")
    assert lab.start("search", "--out=parts", "--evaluations=20", "--json").result()["failed"] == 0


@pytest.mark.parametrize("limit", [7000, 30000])
def test_a_study_starts_from_another_under_a_new_limit_and_leaves_it_alone(lab, first, limit):
    before = digests(first)
    words = ["search", "--from", first, f"--max-macs={limit}", "--out=second", "--json"]
    search = lab.run(*words, "--evaluations=4" if limit > 8000 else "--evaluations=3")
    assert "starts from the layers and weights of individual" in search.log
    tried = individuals(lab.folder / "second")
    assert {one["origin"] for one in tried} == {"inherited"}
    assert all(one["metrics"]["inherited"] > 0 for one in tried)
    assert limit / 2 < max(one["metrics"]["macs"] for one in tried) <= limit
    assert digests(first) == before
    assert lab.start(*words, "--evaluations=5").result()["evaluations"] == 5


def test_an_evaluator_reads_a_studys_images_as_the_docs_show(lab, patches, first):
    blobs = shutil.copytree(first / "data-shards", lab.folder / "blobs")
    shutil.copy(first / "training.data", blobs)
    example = re.search(
        r"def read_split.*?(?=```)", (ROOT / "docs/evaluators.md").read_text(), re.S
    )
    names = {"Path": Path, "json": json, "numpy": numpy}
    exec(example[0], names)
    request = {"blobs": blobs, "payload": {"data": "training.data"}}
    pixels, targets = names["read_split"](request, "validation")
    balls = {Image.open(file).tobytes() for file in (patches / "validation/ball").iterdir()}
    assert [[patch.tobytes() in balls] for patch in pixels] == targets


def test_the_earlier_data_can_stay_in_the_mix_and_both_are_reported(lab, first):
    lab.run("render", "hall", "--patches=150", "--seed=9")
    words = [
        "hall",
        "--from",
        first,
        "--keep-data",
        "--resize=24",
        "--evaluations=1",
        "--out=mixed",
    ]
    search = lab.start("search", *words, "--json")
    result = search.result()
    assert "images of the earlier study, and" in search.log
    assert result["earlier_test"]["average_precision"] > 0.8
    assert result["earlier_test"] != result["test"]
    assert "test split of the earlier study" in lab.run("export", "mixed", "ball.onnx").out


def test_classes_may_be_added_and_the_old_ones_keep_their_meaning(lab, patches):
    shutil.copytree(patches, lab.folder / "more")
    for split in (lab.folder / "more").glob("*/"):
        (split / "a_new_class").mkdir()
        for file in sorted((split / "no_ball").iterdir())[:8]:
            file.rename(split / "a_new_class" / file.name)
    lab.run("search", patches, "--problem=image_classifier", *SMALL, "--evaluations=1", "--out=two")
    search = lab.start("search", "more", "--from=two", "--keep-data", "--evaluations=1", "--json")
    result = search.result()
    assert "no labels of a_new_class" in search.log
    assert 0.5 < result["best"]["metrics"]["inherited"] < 1
    assert result["earlier_test"]["accuracy"] > 0.8


def test_a_class_that_the_new_frames_never_label_is_kept_and_not_scored_on_them(lab):
    for name, seed in (("lab", 1), ("hall", 2)):
        lab.run("render", name, "--problem=frame_detector", "--frames=40", f"--seed={seed}")
    for file in (lab.folder / "hall/labels").rglob("*.txt"):
        robots = [line for line in file.read_text().splitlines() if line.startswith("1")]
        file.write_text("".join(f"0{line[1:]}\n" for line in robots))
    config = lab.folder / "hall/data.yaml"
    config.write_text(config.read_text().partition("names:")[0] + "names: [robot]")
    common = ["--max-macs=600000", "--evaluations=1", "--seed=1", "--json"]
    choice = ["--problem=frame_detector", "--class-weight=ball=2"]
    lab.run("search", "lab", *choice, *common, "--out=one")
    onward = ["search", "hall", "--from=one", "--classes=ball,robot", *common]
    assert "names ball" in lab.run(*onward, status=2).log
    result = lab.start(*onward, "--keep-data", "--out=two").result()
    assert "ap50_goal_post" not in result["earlier_test"]
    assert result["best"]["metrics"]["inherited"] == 1
    assert "ap50_ball" in result["best"]["metrics"]
    assert "ap50_ball" in result["earlier_test"]
    assert "ap50_ball" not in result["test"]

    lab.run("export", "two", "two.onnx")
    scored = lab.run("evaluate", "two.onnx", "hall", "--threshold=0").out
    assert re.findall(r"  false finds per frame +(\S)", scored)[0] == "-"
    for data in ("lab", "hall"):
        assert "24 of these 40" in lab.run("evaluate", "two.onnx", data, "--split=all").log


def test_a_classifier_keeps_a_class_that_only_the_earlier_images_have(lab, patches):
    shutil.copytree(patches, lab.folder / "more")
    for split in (lab.folder / "more").glob("*/"):
        (split / "no_ball").rename(split / "floor")
    lab.run("search", patches, "--problem=image_classifier", *SMALL, "--evaluations=1", "--out=two")
    lab.run("search", "more", "--from=two", "--keep-data", "--evaluations=1", "--out=three")
    report = lab.run("export", "three", "three.onnx").out
    assert re.findall(r"\n(\w+) +\d\.\d+ \(\d+ of", report) == ["ball", "no_ball", "floor"]


def test_train_goes_on_from_a_study_or_an_exported_model(lab, patches, first):
    for file in ("genome.json", "ball.onnx"):
        lab.run("export", first, file)
    train = ["train", "genome.json", patches, "--epochs=1", "--json"]
    afresh = lab.start(*train).result()["curves"]["loss"][0]
    for source in (first, "ball.onnx"):
        continued = lab.start(*train, "--from", source)
        assert continued.result()["curves"]["loss"][0] < 0.7 * afresh
        assert "100% of the weights" in continued.log
    assert (
        "no model of individual 99"
        in lab.run(*train, "--from", first, "--individual=99", status=1).log
    )


def test_other_problems_begin_with_the_best_genomes_if_nothing_else_differs(lab):
    best = lab.start(
        "search", lab.study_file(), "--evaluations=500", "--out=bits", "--json"
    ).result()
    again = lab.start("search", "--from=bits", "--evaluations=1", "--json").result()
    assert again["best"]["genome"] == best["best"]["genome"]
    longer = lab.study_file({"name": "bitvector", "bits": 7})
    assert "suit only its own settings" in lab.run("search", longer, "--from=bits", status=2).log


def test_what_cannot_be_taken_over_is_refused_and_leaves_nothing(lab, patches, first):
    for words, cause in [
        ([patches, "--from", first, "--problem=image_classifier"], "is a study of ball_detector"),
        (["--from", first, "--resize=16"], "with another resize the data must be read again"),
        ([patches, "--from", patches], "--from takes a study's folder"),
        ([patches, "--keep-data"], "--keep-data needs --from"),
    ]:
        assert cause in lab.run("search", *words, "--out=new", status=2).log
        assert not (lab.folder / "new").exists()
