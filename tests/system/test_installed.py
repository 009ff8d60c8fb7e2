"""What `./run install` leaves, and the services of docker-compose.yml as they run from it."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.system.harness import LAB_TOOLS, ROOT, Client, free_port, until

pytestmark = pytest.mark.xdist_group("installed")
BARE_PATH = "/usr/bin:/bin"


@pytest.fixture(scope="module")
def prefixes(tmp_path_factory):
    """By the image that would hold each."""
    folder = tmp_path_factory.mktemp("installed here")
    subprocess.run([ROOT / "run", "install", "hub", "--no-training"], cwd=folder, check=True)
    subprocess.run([ROOT / "run", "install", "worker"], cwd=folder, check=True)
    yield {"hub": folder / "hub", "worker": folder / "worker"}
    shutil.rmtree(folder)


def services(*profiles, **variables):
    command = [LAB_TOOLS / "docker-compose", *profiles, "config", "--format=json"]
    environment = {"PATH": BARE_PATH} | variables
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))["services"]


class Compose:
    """Runs services on loopback, with folders for volumes and free ports for theirs."""

    def __init__(self, lab, prefixes):
        self.lab, self.prefixes = lab, prefixes
        self.ports = {"8080": free_port(), "8081": free_port()}

    def run(self, name, command):
        service = self.services[name]

        def local(text):
            for volume in service["volumes"]:
                (folder := self.lab.folder / volume["source"]).mkdir(exist_ok=True)
                text = re.sub(rf"(?<![^ ]){volume['target']}\b", str(folder), text)
            text = re.sub(r"(?<![^: ])808[01]\b", lambda port: str(self.ports[port[0]]), text)
            return re.sub(r"0\.0\.0\.0|(?<=//)router", "127.0.0.1", text).replace("$$", "$")

        variables = {key: local(value) for key, value in service.get("environment", {}).items()}
        path = f"{self.prefixes[service['build']['target']]}/bin:{BARE_PATH}"
        return self.lab.spawn(*map(local, command), env=variables | {"PATH": path})

    def is_healthy(self, name):
        _, check = self.services[name]["healthcheck"]["test"]
        return self.run(name, ["sh", "-c", check]).wait() == 0

    def up(self, **variables):
        self.services, self.programs = services(**variables), {}
        for name in ("router", "producer", "worker"):
            assert not self.is_healthy(name)
            self.programs[name] = self.run(name, self.services[name]["command"])
            until(lambda name=name: self.is_healthy(name))

    def down(self):
        assert [program.stop() for program in reversed(self.programs.values())] == [0, 0, 0]

    def token(self):
        invitation = self.run("router", ["brood-service", "invite", "lab-server"])
        assert invitation.wait() == 0
        return re.search(r"BROOD_TOKEN=(\w{32}) brood worker http://lab-server:", invitation.out)[1]

    def finished_study(self):
        self.programs["producer"].says(r"(?s)dashboard: .*dashboard: ")
        return Client(f"http://127.0.0.1:{self.ports['8081']}", self.token()).get("/v1/study")


def test_the_services_run_the_demo_and_then_data_with_the_same_token(lab, prefixes, patches):
    compose = Compose(lab, prefixes)
    compose.up(BROOD_STUDY_FLAGS="--evaluations 2 --max-macs 5000")
    study, token, log = compose.finished_study(), compose.token(), compose.programs["router"].log
    assert (study["name"], study["evaluations"], study["failed"]) == ("demo", 2, 0)
    assert "brood-service invite" in log
    assert token not in log
    compose.down()

    compose.up(BROOD_PATCHES=str(patches), BROOD_STUDY="mine")
    dashboard = Client(f"http://127.0.0.1:{compose.ports['8081']}", token)
    until(lambda: dashboard.get("/v1/study")["best"])
    assert b"<script" in dashboard.call("GET", "/").body
    compose.down()
    assert (lab.folder / "studies/mine/study.db").exists()


def test_every_profile_is_valid_and_names_a_stage_of_the_dockerfile():
    store = "postgresql:///brood?host=/run/postgresql&user=brood"
    all = services("--profile=*", BROOD_STORE=store)
    assert all["router"]["command"][-1] == store
    assert all.pop("postgres")["healthcheck"]
    stages = re.findall(r"FROM base AS (\S+)", (ROOT / "Dockerfile").read_text())
    assert {service["build"]["target"] for service in all.values()} == set(stages)


def test_nothing_is_loaded_from_the_checkout(lab, prefixes, genome, patches):
    brood = prefixes["worker"] / "bin/brood"
    train = [brood, "train", genome, patches, "--epochs=1", "--engine=stock"]
    training = lab.spawn(*train, env={"PATH": BARE_PATH, "LD_DEBUG": "files"})
    assert training.wait() == 0, training.log[-2000:]
    assert "libtorch_cpu" in training.log
    assert os.environ["BROOD_PREFIX"] not in training.log
    assert not list(prefixes["hub"].rglob("*torch*"))


def test_ranks_start_from_the_installed_files(lab, prefixes, patches):
    (lab.folder / "net.json").write_text('{"hidden": [4], "epochs": 1}')
    train = [prefixes["worker"] / "bin/brood", "train", "net.json", patches, "--ranks=2", "--json"]
    training = lab.spawn(*train, env={"PATH": BARE_PATH, "LD_DEBUG": "files"})
    assert len(training.result()["ranks"]) == 2
    assert "libmpi" in training.log
    assert os.environ["BROOD_PREFIX"] not in training.log


def test_the_unit_and_the_recipe_name_this_program(prefixes):
    brood = prefixes["hub"] / "bin/brood"
    unit = (prefixes["hub"] / "lib/systemd/system/brood-worker.service").read_text()
    assert f'ExecStart="{brood}" worker ${{BROOD_ROUTER}}' in unit
    _, version = subprocess.check_output([brood, "--version"], text=True).split()
    assert f"version: {version}\n" in (ROOT / "deploy/recipe.yaml").read_text()


@pytest.mark.parametrize(
    ("words", "offered"),
    [("brood s", "search show status"), ("brood worker --yield-a", "--yield-above")],
)
def test_bash_completes_commands_and_flags(prefixes, words, offered):
    script = f"""source share/bash-completion/completions/brood; COMP_WORDS=({words})
        COMP_CWORD={words.count(" ")}; _brood bin/brood; echo "${{COMPREPLY[@]}}" """
    answer = subprocess.check_output(["bash", "-c", script], cwd=prefixes["hub"], text=True)
    assert answer.strip() == offered
