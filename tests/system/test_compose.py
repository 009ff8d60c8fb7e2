"""`docker compose up`, on a root that has no more than the base image."""

import os
import re
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from tests.system.compose import Compose, read_services
from tests.system.harness import ROOT, Client, children_of, until
from tests.system.image import Volume
from tests.system.network import SERVER, Host
from tests.system.videos import H264, film

pytestmark = pytest.mark.xdist_group("installed")
ENDED = " has ended"
FAILED = "the failure is shown at"


@pytest.fixture
def compose(lab, images, network):
    return Compose(lab, images)


def test_every_profile_is_valid_and_names_a_stage_of_the_dockerfile(tmp_path):
    store = "postgresql:///brood?host=/run/postgresql&user=brood"
    services = read_services(tmp_path, "--profile=*", BROOD_STORE=store)
    assert services["router"]["command"][-1] == store
    assert services.pop("postgres")["healthcheck"]
    stages = re.findall(r"FROM base AS (\S+)", (ROOT / "Dockerfile").read_text())
    assert {service["build"]["target"] for service in services.values()} == set(stages)


def test_patches_are_a_path_that_must_exist_and_may_come_from_the_env_file(tmp_path):
    (tmp_path / ".env").write_text("BROOD_PATCHES=patches\n")
    data = read_services(tmp_path)["producer"]["volumes"][-1]
    assert (data["type"], data["source"]) == ("bind", str(tmp_path / "patches"))
    assert data["bind"] == {"create_host_path": False}


def test_with_no_variables_the_services_run_the_demo(compose):
    compose.up(BROOD_STUDY_FLAGS="--evaluations 2 --max-macs 5000")
    compose.wait_until_healthy("worker")
    compose.programs["producer"].says(ENDED)
    assert compose.is_healthy("producer")
    study, token, log = (
        compose.dashboard().get("/v1/study"),
        compose.token(),
        compose.programs["router"].log,
    )
    assert (study["name"], study["evaluations"], study["failed"]) == ("demo", 2, 0)
    assert "brood-service invite" in log
    assert token not in log
    compose.stop()
    assert not any(map(compose.is_healthy, compose.services))
    compose.up("router")
    compose.wait_until_healthy("router")
    assert compose.token() == token


def test_patches_may_be_one_file_and_a_restart_resumes_the_study(lab, compose, real):
    shutil.copy(real("samples/patches.tfrecord"), lab.folder / "my patches.tfrecord")
    for starts in (1, 2):
        compose.up("producer", BROOD_PATCHES="my patches.tfrecord", BROOD_STUDY="mine")
        compose.programs["producer"].says("dashboard: ")
        compose.wait_until_healthy("producer")
        study = compose.dashboard().get("/v1/study")
        assert (study["state"], study["problem"]["name"]) == ("running", "ball_detector"), starts
        compose.stop("producer")


def test_a_producer_that_cannot_start_says_why_on_the_dashboards_port(lab, compose, patches):
    for name in ("empty", "private", "<b>text/ball"):
        (lab.folder / name).mkdir(parents=True)
    (lab.folder / "private").chmod(0o700)
    (lab.folder / "patches.json").write_text('{"problem": "<b>"}')
    for variables, cause in [
        ({"BROOD_PATCHES": "empty"}, "BROOD_PATCHES is empty, which is empty or missing"),
        ({"BROOD_PATCHES": "private"}, "the user 10001 may not read private"),
        ({"BROOD_PATCHES": "<b>text"}, "/data"),
        ({"BROOD_PATCHES": "patches.json"}, "<b>"),
        ({"BROOD_PATCHES": str(patches), "BROOD_STUDY_FLAGS": "--minuts=5"}, "--minuts"),
    ]:
        compose.up("producer", **variables)
        has_no_server = compose.programs["producer"].says(f"{FAILED}|study has failed") == FAILED
        dashboard = compose.dashboard()
        assert cause in dashboard.call("GET", "/" if has_no_server else "/v1/studies").body.decode()
        answer = dashboard.call("GET", "/v1/study")
        assert answer.status == 503
        assert cause in answer.json["detail"]
        for path in ("/", "/healthz", "/v1/study"):
            assert cause not in Client(dashboard.url).call("GET", path).body.decode()
        assert not compose.is_healthy("producer")
        compose.stop("producer")


def test_a_producer_that_crashes_is_started_again_but_not_for_ever(lab, compose):
    compose.up("producer", BROOD_PATCHES=lab.study_file().name)
    service = compose.programs["producer"]
    for starts in (1, 2, 3):
        service.says(rf"(?s)(.*?dashboard: ){{{starts}}}")
        for child in children_of(service.pid):
            if Path(f"/proc/{child}/comm").read_text() == "brood\n":
                os.kill(child, signal.SIGKILL)
    service.says(FAILED)
    assert "killed by SIGKILL" in compose.dashboard().call("GET", "/v1/study").json["detail"]


def test_a_browser_goes_from_a_zip_of_frames_to_c(lab, compose):
    lab.run("render", "frames", "--problem=frame_detector", "--frames=30")
    archive = shutil.make_archive(lab.folder / "frames", "zip", lab.folder, "frames")
    picture = next((lab.folder / "frames/images").rglob("*.*"))
    video = lab.folder / "hall.mp4"
    film(sorted(lab.folder.glob("frames/images/*/*.png")), video, H264)
    compose.up(BROOD_STUDY_FLAGS="--evaluations 1 --max-macs 5000")
    compose.wait_until_healthy("producer")
    script = ROOT / "tests/browser/upload.js"
    words = [compose.dashboard().url, compose.token(), archive, picture, video]
    # The lab's folder is too long a path for Chromium's socket.
    browser = lab.spawn("node", script, *words, env={"TMPDIR": tempfile.gettempdir()})
    assert browser.wait(900) == 0, browser.log
    assert len(list(lab.folder.glob("to-check/images/*.png"))) == 3
    for name in ("ball.c", "ball.h"):
        assert "int ball_detect(" in (lab.folder / name).read_text()
    compose.stop()


def test_a_lab_searches_real_patches_beside_a_broken_worker(lab, images, compose, real_patches):
    flags = "--evaluations 8 --max-macs 5000 --seed 1"
    compose.up("producer", BROOD_PATCHES=str(real_patches), BROOD_STUDY_FLAGS=flags)
    compose.wait_until_healthy("producer")
    dashboard = compose.dashboard()
    dashboard.ok("PATCH", "/v1/study", {"paused": True})
    cluster = dashboard.get("/v1/cluster", Host="lab-server:8081")
    line = cluster["join_command"]
    assert line == "BROOD_TOKEN=YOUR_TOKEN brood worker http://lab-server:8080"

    def join(number, name, *flags, volumes=()):
        command = ["env", *line.replace("YOUR_TOKEN", compose.token()).split(), "--slots=1", *flags]
        place = {"hosts": {"lab-server": SERVER}, "enter": Host(lab, number).enter}
        return images["worker"].run(lab, *command, name=name, volumes=volumes, **place)

    compose.up("worker", BROOD_WORKER_FLAGS="--slots 1")
    sound = join(1, "sound")
    until(lambda: dashboard.get("/v1/cluster")["slots"] == 2)
    broken = join(2, "broken", f"--run={cluster['type']}=false")
    until(lambda: dashboard.get("/v1/cluster")["slots"] == 3)
    dashboard.ok("PATCH", "/v1/study", {"paused": False})
    compose.programs["producer"].says(ENDED, seconds=300)

    study = dashboard.get("/v1/study")
    assert (study["evaluations"], study["failed"]) == (8, 0)
    assert any((sound.layer / "cache/brood").glob("[0-9a-f]*")), "it never fetched the data"
    assert "exited with status 1" in broken.log
    model = dashboard.call("GET", f"/v1/individuals/{study['best']['id']}/model")
    assert model.status == 200
    (lab.folder / "ball.onnx").write_bytes(model.body)
    volumes = [Volume(lab.folder / "ball.onnx", "/ball.onnx"), Volume(real_patches, "/data")]
    predict = images["worker"].run(
        lab, "brood", "predict", "/ball.onnx", "/data/test", volumes=volumes
    )
    assert predict.wait() == 0, predict.log
    compose.stop()
