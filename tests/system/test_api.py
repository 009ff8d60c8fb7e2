"""Watching and steering a study over REST."""

import csv
import io
import re
import time
from urllib.parse import urlencode

import pytest

from tests.system.harness import ROOT, Client, until


@pytest.fixture
def search(lab):
    return lab.start("search", lab.study_file(), "--out=s", "--json")


@pytest.fixture
def paused(search):
    api = search.dashboard()
    until(lambda: api.get("/v1/study")["evaluations"] > 300)
    api.ok("PATCH", "/v1/study", {"paused": True})
    until(lambda: api.get("/v1/study")["in_flight"] == 0)
    return api


def test_what_a_running_study_counts_or_names_can_be_fetched(lab):
    api = lab.start("search", lab.study_file({"name": "bitvector", "bits": 5000})).dashboard()
    until(lambda: api.get("/v1/study")["best"])
    for _ in range(30):
        study = api.get("/v1/study")
        assert api.get(f"/v1/individuals/{study['best']['id']}")["id"] == study["best"]["id"]
        assert api.get("/v1/individuals?limit=1")["total"] >= study["evaluations"]


def test_a_pause_stops_work_and_the_clock_and_a_budget_can_be_set(search, paused):
    before = paused.get("/v1/study")
    time.sleep(0.5)
    assert paused.get("/v1/study") == before
    budget = before["evaluations"] + 123
    paused.ok("PATCH", "/v1/study", {"paused": False, "stop": {"evaluations": budget}})
    assert search.result()["evaluations"] == budget


def test_pages_of_a_filtered_list_add_up_to_its_csv(paused):
    query = "sort=fitness&order=asc&origin=clone&min_fitness=55"
    total = paused.get(f"/v1/individuals?{query}")["total"]
    rows = [
        row
        for offset in range(0, total, 70)
        for row in paused.get(f"/v1/individuals?{query}&limit=70&offset={offset}")["individuals"]
    ]
    assert len(rows) == total > 0
    assert {row["origin"] for row in rows} == {"clone"}
    assert [55, *(row["fitness"] for row in rows)] == sorted(
        [55, *(row["fitness"] for row in rows)]
    )
    table = csv.DictReader(
        io.StringIO(paused.call("GET", f"/v1/individuals.csv?{query}").body.decode())
    )
    assert [int(row["id"]) for row in table] == [row["id"] for row in rows]


def test_an_individual_knows_its_family_and_what_changed(paused):
    row = paused.get("/v1/individuals?origin=crossover&sort=id&order=asc")["individuals"][0]
    child = paused.get(f"/v1/individuals/{row['id']}")
    for changes in child["changes"]:
        parent = paused.get(f"/v1/individuals/{changes['parent']}")
        differing = [f"[{i}]" for i in range(100) if parent["genome"][i] != child["genome"][i]]
        assert [gene["gene"] for gene in changes["genes"]] == differing
        assert all(parent["id"] in other["parents"] for other in parent["children"])
    assert [ancestor["id"] for ancestor in child["ancestors"][:2]] == child["parents"]


def test_names_stay_text_in_the_csv(paused):
    paused.ok("PATCH", "/v1/populations/1", {"name": '=SUM(1),"x"'})
    table = csv.DictReader(io.StringIO(paused.call("GET", "/v1/individuals.csv").body.decode()))
    assert {row["population"] for row in table} == {'\'=SUM(1),"x"'}


def test_wrong_requests_name_their_field(paused):
    for method, path, body, field in [
        ("GET", "/v1/individuals?" + urlencode({"sort": "id; DROP TABLE kept"}), None, "sort"),
        ("GET", "/v1/individuals?limit=1001", None, "limit"),
        ("GET", "/v1/individuals?min_fitness=nan", None, "min_fitness"),
        ("PATCH", "/v1/study", {"stop": {"minutes": "ten"}}, "minutes"),
        ("POST", "/v1/populations", {"clone_weight": -1}, "clone_weight"),
    ]:
        answer = paused.call(method, path, body)
        assert (answer.status, answer.json["field"]) == (400, field)
    for path in (
        "individuals/0",
        "individuals/x",
        "individuals/1/model",
        "individuals/1/review",
        "populations/9",
        "examples/0",
    ):
        assert paused.call("GET", f"/v1/{path}").status == 404


def test_steering_outlives_a_kill_and_show_is_read_only(lab, search, paused):
    paused.ok("POST", "/v1/populations", {"name": "fresh", "max_mutations": 2})
    paused.ok("DELETE", "/v1/populations/1")
    budget = paused.get("/v1/study")["evaluations"] + 100
    search.kill()
    lab.run("search", "study.json", "--out=s", "--evaluations", budget)
    shown = lab.start("show", "s").dashboard()
    [population] = shown.get("/v1/populations")["populations"]
    assert population["settings"]["max_mutations"] == 2
    assert population["members"]
    assert shown.call("PATCH", "/v1/study", {"paused": True}).status == 409
    assert "holds no study" in lab.run("show", ".", status=2).log


def test_the_token_guards_the_dashboard(lab):
    api = lab.start(
        "search", lab.study_file(), "--workers=0", env={"BROOD_TOKEN": "open sesame"}
    ).dashboard("open sesame")
    assert b"sesame" not in api.call("GET", "/v1/cluster").body
    stranger = Client(api.url)
    for path in ("/", "/v1/study", "/v1/individuals.csv"):
        assert stranger.call("GET", path).status == 401
    assert stranger.call("POST", "/", b"token=guess").status == 401
    cookie = stranger.call("POST", "/", b"token=open+sesame").headers["Set-Cookie"]
    assert "HttpOnly; SameSite=Lax" in cookie
    page = stranger.call("GET", "/", Cookie=cookie.split(";")[0])
    assert page.status == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert api.call("PATCH", "/v1/study", {}, Origin="http://other.example").status == 403


def test_the_examples_in_the_manual_work(lab, patches):
    api = lab.start("search", patches, "--max-macs=20000").dashboard()
    until(lambda: api.get("/v1/progress")["front"])
    [script] = re.findall(
        "```sh\n(api=.*?)```", (ROOT / "docs/dashboard.md").read_text(), re.DOTALL
    )
    shell = lab.spawn("bash", "-euc", script.replace("http://localhost:8081", api.url))
    assert shell.wait() == 0, shell.log
    assert api.get("/v1/study")["stop"]["minutes"] == 30
    assert api.get("/v1/populations/2")["settings"]["max_mutations"] == 3
    assert lab.run("predict", "best.onnx", patches / "test").out.startswith("file,score")
