"""`brood serve`: many studies behind one address."""

import base64
import contextlib
import io
import json
import os
import shutil
import signal
import socket
import sqlite3
import sys
import tarfile
import time
import zipfile
from pathlib import Path

import pytest

from tests.system.harness import BROOD, ROOT, Client, started_by, until
from tests.system.mounts import spawner_with_mount
from tests.system.slow_data import SLOW_STUDY, slow_data

BITS = {"problem": "bitvector", "stop": {"evaluations": 50}}
ENDLESS = {"problem": {"name": "bitvector", "bits": 5000}}


def serve(lab, *flags, token=None):
    program = lab.start("serve", "lab", "--port=0", *flags, env={"BROOD_TOKEN": token or ""})
    api = program.dashboard(token)
    api.program = program
    return api


def reaches(api, name, state):
    until(lambda: api.get(f"/v1/studies/{name}")["state"] in (state, "failed"))
    study = api.get(f"/v1/studies/{name}")
    assert study["state"] == state, study
    return study


def start(api, name, study, state):
    assert api.call("POST", "/v1/studies", {"name": name, "study": study}).status == 201
    return reaches(api, name, state)


def producer_of(api, name):
    for pid in started_by(api.program.pid):
        with contextlib.suppress(OSError):  # It may have just ended.
            if f"/{name}\0" in Path(f"/proc/{pid}/cmdline").read_text():
                return pid
    return None


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_study_is_started_paused_stopped_extended_downloaded_and_deleted(lab):
    api = serve(lab, token="secret")
    assert Client(api.url).call("GET", "/v1/studies").status == 401
    start(api, "one", ENDLESS, "running")
    assert api.call("POST", "/v1/studies", {"name": "one", "study": BITS}).status == 409
    until(lambda: api.get("/v1/studies/one/study")["evaluations"] > 0)
    cluster = api.get("/v1/studies/one/cluster")
    assert cluster["join_command"].startswith("BROOD_TOKEN=YOUR_TOKEN brood worker")
    zipfile.ZipFile(io.BytesIO(api.call("GET", "/v1/studies/one/folder.zip").body)).extractall(
        lab.folder / "copy"
    )
    lab.run("export", "copy/one", "best.json")

    assert api.ok("PATCH", "/v1/studies/one/study", {"paused": True})["state"] == "paused"
    assert [(one["name"], one["state"]) for one in api.get("/v1/studies")] == [("one", "paused")]
    assert (
        api.call("PATCH", "/v1/studies/one", {"stop": {"minutes": "x"}}).json["field"] == "minutes"
    )
    done = api.ok("PATCH", "/v1/studies/one", {"state": "ended"})["evaluations"]
    assert api.get("/v1/studies/one/study")["state"] == "read_only"
    assert f"{done} evaluations" in api.get("/v1/studies/one/report")["text"]
    api.ok("PATCH", "/v1/studies/one", {"stop": {"evaluations": done + 30}})
    assert reaches(api, "one", "ended")["evaluations"] == done + 30
    assert f"{done + 30} evaluations" in api.get("/v1/studies/one/report")["text"]

    start(api, "two", {"from": "one", "stop": {"evaluations": 1}}, "ended")
    assert (
        api.get("/v1/studies/two")["best"]["fitness"]
        == api.get("/v1/studies/one")["best"]["fitness"]
    )
    api.ok("DELETE", "/v1/studies/one")
    assert api.call("GET", "/v1/studies/one/study").status == 404
    assert sorted(os.listdir(lab.folder / "lab")) == [".serve", "two"]


def test_after_a_kill_each_study_goes_on_as_it_was_left(lab):
    api = serve(lab)
    for name in ("running", "paused", "stopped"):
        start(api, name, ENDLESS | {"stop": {"minutes": 50}}, "running")
    api.ok("PATCH", "/v1/studies/paused", {"state": "paused", "stop": {"minutes": 70}})
    api.ok("PATCH", "/v1/studies/stopped", {"state": "ended"})
    api.program.kill()

    api = serve(lab)
    assert reaches(api, "paused", "paused")["stop"]["minutes"] == 70
    done = reaches(api, "running", "running")["evaluations"]
    until(lambda: api.get("/v1/studies/running")["evaluations"] > done)
    assert api.get("/v1/studies/running/study")["stop"]["minutes"] == 50
    assert api.get("/v1/studies/stopped")["state"] == "ended"
    assert "another brood serves" in lab.run("serve", "lab", "--port=0", status=1).log


def test_with_no_token_it_makes_one_that_guards_every_port_and_outlasts_a_restart(lab):
    api = serve(lab)
    file = lab.folder / "lab/.serve/token"
    assert (file.read_text().strip(), file.stat().st_mode & 0o777) == (api.token, 0o600)
    start(api, "one", BITS, "ended")
    router = api.program.says(r"router: (\S+)\n")
    assert Client(router).call("GET", "/v1/queues").status == 401
    lab.run("status", router, "--token-file", file)
    stranger = Client(api.url)
    assert stranger.call("DELETE", "/v1/studies/one").status == 401
    assert stranger.call("GET", "/?token=guess").status == 401
    login = stranger.call("GET", f"/?token={api.token}")
    assert (login.status, login.headers["Location"]) == (303, "./")
    api.program.stop()

    again = serve(lab)
    assert again.token == api.token
    assert Client(again.url).get("/v1/studies", Cookie=login.headers["Set-Cookie"].split(";")[0])
    again.program.stop()
    given = serve(lab, token="secret")
    assert "secret" not in given.program.log
    assert Client(given.url, api.token).call("GET", "/v1/studies").status == 401


def test_a_study_that_was_stopped_while_loading_resumes_with_its_new_limit(lab):
    with slow_data(lab.folder / "data") as is_awaited:
        api = serve(lab, "--data-root=data", "--workers=1")
        start(api, "slow", SLOW_STUDY | {"stop": {"evaluations": 1, "minutes": 50}}, "loading")
        until(is_awaited, 20)
        assert api.ok("PATCH", "/v1/studies/slow", {"state": "ended"})["stop"]["evaluations"] == 1
        assert not (lab.folder / "lab/slow").exists()
        api.ok("PATCH", "/v1/studies/slow", {"stop": {"evaluations": 3}})
        api.ok("PATCH", "/v1/studies/slow", {"state": "ended"})
        api.program.stop()

    api = serve(lab, "--data-root=data", "--workers=1")
    api.ok("PATCH", "/v1/studies/slow", {"state": "running"})
    ended = reaches(api, "slow", "ended")
    assert (ended["evaluations"], ended["stop"]["minutes"]) == (3, 50)


def test_on_a_full_disk_a_study_can_be_deleted_and_the_others_then_go_on(lab):
    (lab.folder / "lab").mkdir()
    spawn = spawner_with_mount(lab, "mount -t tmpfs -o size=64m tmpfs lab")
    with slow_data(lab.folder / "data") as is_awaited:
        server = spawn(BROOD, "serve", "lab", "--port=0", "--workers=1", "--data-root=data")
        api = server.dashboard()
        for name in ("large", "other"):
            start(api, name, ENDLESS, "running")
        start(api, "slow", SLOW_STUDY | {"stop": {"evaluations": 1}}, "loading")
        until(is_awaited, 20)
        with pytest.raises(OSError, match="No space"):
            Path(f"/proc/{server.pid}/cwd/lab/large/ballast").write_bytes(bytes(64 << 20))
    assert "once the disk has room" in reaches(api, "slow", "failed")["failure"]
    assert api.call("POST", "/v1/studies", {"name": "new", "study": BITS}).status == 507

    api.ok("DELETE", "/v1/studies/large")
    until(lambda: api.get("/v1/studies/slow")["state"] == "ended", 25)
    done = api.get("/v1/studies/other")["evaluations"]
    until(lambda: api.get("/v1/studies/other")["evaluations"] > done, 25)
    assert [one["name"] for one in api.get("/v1/studies")] == ["other", "slow"]


def test_bad_data_a_crash_or_a_damaged_folder_harms_no_other_study(lab):
    (lab.folder / "data/empty").mkdir(parents=True)
    (lab.folder / "lab/damaged").mkdir(parents=True)
    (lab.folder / "lab/damaged/study.db").write_text("not a database")
    api = serve(lab, "--data-root=data")
    start(api, "sound", ENDLESS, "running")
    assert (
        "empty"
        in start(api, "bad", {"problem": "ball_detector", "data": "empty"}, "failed")["failure"]
    )
    assert "empty" in api.call("GET", "/v1/studies/bad/study").json["detail"]
    assert "study.db" in api.get("/v1/studies/damaged")["failure"]

    start(api, "crashing", ENDLESS, "running")
    killed = set()
    while len(killed) < 3:
        killed.add(
            pid := until(lambda: (found := producer_of(api, "crashing")) not in killed and found)
        )
        os.kill(pid, signal.SIGKILL)
    assert "killed by signal 9" in reaches(api, "crashing", "failed")["failure"]
    api.ok("PATCH", "/v1/studies/crashing", {"state": "running"})
    reaches(api, "crashing", "running")
    until(lambda: api.get("/v1/studies/sound/study")["phase"] == "running")
    for name in ("bad", "damaged"):
        api.ok("DELETE", f"/v1/studies/{name}")
    assert [one["name"] for one in api.get("/v1/studies")] == ["crashing", "sound"]


def test_folders_that_are_copied_in_appear_and_run_on_another_routers_workers(lab):
    router = lab.router()
    lab.worker(router)
    api = serve(lab, "--router", router.url)
    lab.run("search", lab.study_file(**BITS), "--out=made")
    shutil.copytree(lab.folder / "made", lab.folder / "lab/Jürgen's 1+1")
    (lab.folder / "lab/link").symlink_to(lab.folder / "made")
    name = "J%C3%BCrgen's%201+1"
    assert [(one["name"], one["state"]) for one in api.get("/v1/studies")] == [
        ("Jürgen's 1+1", "ended")
    ]
    api.ok("PATCH", f"/v1/studies/{name}", {"stop": {"evaluations": 60}})
    assert reaches(api, name, "ended")["evaluations"] == 60
    assert api.call("GET", f"/v1/studies/{name}/individuals.csv").body.count(b"\n") == 61
    lab.run("export", "lab/Jürgen's 1+1", "best.json")


def test_the_list_shows_a_commit_that_left_the_files_times_and_sizes_as_they_were(lab):
    """So it seems to a reader that comes between a commit's writing and its end."""
    lab.run("search", lab.study_file(**BITS), "--out=lab/one")
    api = serve(lab)
    files = [lab.folder / "lab/one" / name for name in ("study.db", "study.db-wal")]
    written = time.time()
    with contextlib.closing(sqlite3.connect(files[0], autocommit=True)) as database:
        for count in (51, 52):
            database.execute(
                "UPDATE study SET tally = json_set(tally, '$.evaluations', ?)", [count]
            )
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            for file in files:
                os.utime(file, (written, written))
            assert api.get("/v1/studies/one")["evaluations"] == count


def test_the_study_of_the_command_line_also_answers_at_the_top_and_a_larger_budget_extends_it(lab):
    for evaluations in (20, 20, 30):
        api = serve(lab, lab.study_file(), "--study=mine", "--evaluations", evaluations, "--json")
        reaches(api, "mine", "ended")
        assert api.get("/v1/study")["evaluations"] == evaluations
        assert api.get("/v1/individuals") == api.get("/v1/studies/mine/individuals")
        assert api.program.stop() == 0
    api = serve(lab, "--study=mine", "--problem=summation")
    reaches(api, "mine", "failed")
    assert "not summation" in api.call("GET", "/v1/study").json["detail"]
    assert api.call("GET", "/healthz").status == 503


def test_no_name_path_or_link_leads_outside(lab, patches):
    lab.run("render", "frames", "--problem=frame_detector", "--frames=15")
    for name in ("linked", "listed"):
        (lab.folder / "data" / name).mkdir(parents=True)
    (lab.folder / "data/out").symlink_to(patches)
    (lab.folder / "data/linked/train").symlink_to(patches / "train")
    outside = lab.folder / "frames/images"
    (lab.folder / "data/listed/data.yaml").write_text(
        f"train: {outside}/train\nval: {outside}/val\nnames: [a, b, c, d]\n"
    )
    api = serve(lab, "--data-root=data")
    for name in ("../x", ".serve", "a/b", "", "a b", "x" * 101):
        assert api.call("POST", "/v1/studies", {"name": name, "study": BITS}).status == 400
    for name in ("..", ".serve", "..%2Fframes", "%2E%2E", "a%00"):
        assert api.call("DELETE", f"/v1/studies/{name}").status == 404
        assert api.call("DELETE", f"/v1/uploads/{name}").status == 404
    for data in ("../frames", str(patches), "out", "upload:../../../frames", "upload:"):
        study = {"problem": "ball_detector", "data": data}
        assert (
            "leads out"
            in api.call("POST", "/v1/studies", {"name": "x", "study": study}).json["detail"]
        )
        assert api.call("GET", f"/v1/data?data={data}").status == 400
    for study in ({"from": "../frames"}, BITS | {"run": "id"}, BITS | {"trials": "/etc/passwd"}):
        assert api.call("POST", "/v1/studies", {"name": "x", "study": study}).status in (400, 404)
    for data, problem, cause in [
        ("linked", "ball_detector", "leads out"),
        ("listed", "frame_detector", "holds no labelled frames"),
    ]:
        study = {"problem": problem, "data": data}
        assert cause in api.call("POST", "/v1/audits", study).json["detail"]
        assert cause in start(api, data, study, "failed")["failure"]


def test_an_upload_that_is_refused_or_broken_off_leaves_nothing(lab):
    api = serve(lab, "--max-upload-mb=1", "--max-unpacked-mb=2", "--max-entries=50")

    def left():
        return [
            file
            for name in ("uploads", "scratch")
            for file in (lab.folder / "lab/.serve" / name).iterdir()
            if file.name != "cluster"
        ]

    def tarred(kind):
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
            entry = tarfile.TarInfo("link")
            entry.type, entry.linkname = kind, str(lab.folder)
            archive.addfile(entry)
        return packed.getvalue()

    for body, status, cause in [
        (zipped({"../up": ""}), 400, "outside its folder"),
        (zipped({str(lab.folder / "up"): ""}), 400, "outside its folder"),
        (zipped({"a": "", "a/b": ""}), 400, "cannot unpack a"),
        *(
            (tarred(kind), 400, "link or a special")
            for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE)
        ),
        (zipped({"zeros": bytes(3 << 20)}), 413, "unpack to 2 MB"),
        (zipped({str(i): "" for i in range(51)}), 413, "50 entries"),
        (zipped({"noise": os.urandom(9999)})[:5000], 400, "no whole zip or tar"),
        (b"just some text", 400, "no whole zip or tar"),
    ]:
        answer = api.call("POST", "/v1/uploads?file=a.zip", body)
        assert (answer.status, cause in answer.json["detail"]) == (status, True), answer.body
    head = (
        f"POST /v1/uploads HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {api.token}\r\n"
        "Content-Length: {}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", api.port)) as line:
        line.sendall(head.format(2 << 20).encode())
        assert b" 413 " in line.recv(99)
    until(lambda: not left())
    with socket.create_connection(("127.0.0.1", api.port)) as line:
        line.sendall(head.format(900_000).encode() + bytes(500_000))
        until(left)
    until(lambda: not left())
    assert not list(lab.folder.rglob("up"))


def test_uploaded_data_is_audited_searched_and_its_model_tried_on_a_picture(lab, patches):
    api = serve(lab)
    files = {
        f"Bälle/{file.relative_to(patches)}": file.read_bytes() for file in patches.rglob("*.*")
    }
    upload = api.ok("POST", "/v1/uploads?file=my%20balls.zip", zipped(files | {"__MACOSX/._x": ""}))
    audit = api.ok("POST", "/v1/audits", {"data": upload["data"]})
    assert audit["problem"] == "ball_detector"
    assert base64.b64decode(audit["contact_sheet"]).startswith(b"\x89PNG")
    problem = {"name": "ball_detector", "max_macs": 8000}
    start(
        api,
        "balls",
        {"problem": problem, "data": upload["data"], "stop": {"evaluations": 1}},
        "ended",
    )
    api.ok("DELETE", f"/v1/uploads/{upload['name']}")
    api.ok("PATCH", "/v1/studies/balls", {"stop": {"evaluations": 2}})
    reaches(api, "balls", "ended")

    picture = next(patches.glob("test/ball/*.png"))
    found = api.ok("POST", "/v1/studies/balls/individuals/1/prediction", picture.read_bytes())
    lab.run("export", "lab/balls", "ball.onnx", "--individual=1")
    score = float(lab.run("predict", "ball.onnx", picture).out.split(",")[-1])
    assert (found["columns"], float(found["rows"][0][0])) == (
        ["score"],
        pytest.approx(score, abs=1e-4),
    )
    refusal = api.call("POST", "/v1/studies/balls/individuals/1/prediction", b"text")
    assert (refusal.status, refusal.json["detail"].startswith("the picture")) == (400, True)


def test_the_example_sweeps_limits_and_fetches_the_models(lab, patches):
    api = serve(lab, "--data-root", patches.parent)
    words = [ROOT / "examples/sweep.py", api.url, patches.name, 4000, 8000, "--evaluations=2"]
    sweep = lab.spawn(sys.executable, *words, env={"BROOD_TOKEN": api.token})
    assert sweep.wait() == 0, sweep.log
    for limit in (4000, 8000):
        study = f"/v1/studies/sweep-{limit}"
        best = api.get(f"{study}/individuals/{api.get(study)['best']['id']}")["metrics"]
        scores = lab.run("evaluate", f"sweep-{limit}.onnx", patches, "--split=validation", "--json")
        precision = json.loads(scores.out)["average_precision"]
        assert precision == pytest.approx(best["average_precision"], abs=0.02)
        assert best["macs"] <= limit


@pytest.mark.usefixtures("each_store")
def test_the_router_lists_its_tasks_by_type_and_state_in_pages(lab):
    router = lab.router()
    ids = [router.submit(i, type="other" if i == 3 else "test") for i in range(7)]
    done, running = router.lease(2)
    router.report(done, result=1)
    router.ok("DELETE", f"/v1/tasks/{ids[5]}")

    def listed(query):
        pages = [router.get(f"/v1/tasks?limit=2&{query}")]
        while pages[-1]["next"]:
            pages.append(router.get(f"/v1/tasks?limit=2&{query}&after={pages[-1]['next']}"))
        return [ids.index(task["id"]) for page in pages for task in page["tasks"]]

    assert listed("") == list(range(7))
    assert listed("type=test&state=queued") == [2, 4, 6]
    assert [listed(f"state={state}") for state in ("done", "running", "cancelled")] == [
        [0],
        [1],
        [5],
    ]
    assert running["payload"] == 1
    for query in ("state=lost", "limit=0", "after=x!"):
        assert router.call("GET", f"/v1/tasks?{query}").status == 400
