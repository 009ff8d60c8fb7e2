"""What `./run install` leaves."""

import os
import re
import subprocess

import pytest

from tests.system.harness import ROOT
from tests.system.videos import H264, film

pytestmark = pytest.mark.xdist_group("installed")
BARE_PATH = "/usr/bin:/bin"
GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|dl|m|mvec|pthread|resolv|rt|util))\.so")


def foreign(libraries, prefix):
    return {
        library
        for library in libraries
        if not library.startswith(f"{prefix}/") and not GLIBC.match(os.path.basename(library))
    }


def libraries_loaded(lab, *command):
    """Runs a command, and gives what it and its children loaded."""
    debug = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(lab.folder / "loader")}
    program = lab.spawn(*command, env={"PATH": BARE_PATH} | debug)
    assert program.wait() == 0, program.log
    logs = "".join(file.read_text() for file in lab.folder.glob("loader.*"))
    return set(re.findall(r"calling init: (.*)", logs))


@pytest.mark.parametrize("name", ["hub", "worker"])
def test_no_installed_file_needs_a_library_from_outside_but_glibcs(prefixes, name):
    prefix = prefixes[name]
    files = [*(prefix / "lib/brood").iterdir(), *(prefix / "bin").glob("brood*")]
    files = [file for file in files if file.name != "brood-service"]
    assert all(file.resolve().is_relative_to(prefix) and file.exists() for file in files)
    headers = subprocess.check_output(["readelf", "--dynamic", *files], text=True)
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", headers))
    assert "libstdc++.so.6" in needed
    assert not foreign(needed - {file.name for file in files}, prefix)


def test_training_loads_nothing_from_outside_but_glibc(lab, prefixes, genome, patches):
    brood = prefixes["worker"] / "bin/brood"
    train = [brood, "train", genome, patches, "--epochs=1", "--engine=stock"]
    loaded = libraries_loaded(lab, *train)
    assert any("libtorch_cpu" in library for library in loaded)
    assert not foreign(loaded, prefixes["worker"])
    assert not list(prefixes["hub"].rglob("*torch*"))


def test_ranks_start_from_the_installed_files(lab, prefixes, patches):
    (lab.folder / "net.json").write_text('{"hidden": [4], "epochs": 1}')
    train = [prefixes["worker"] / "bin/brood", "train", "net.json", patches, "--ranks=2", "--json"]
    loaded = libraries_loaded(lab, *train)
    assert len(lab.programs[-1].result()["ranks"]) == 2
    assert any("libmpi" in library for library in loaded)
    assert not foreign(loaded, prefixes["worker"])


def test_a_hub_labels_a_video_with_its_own_ffmpeg(lab, prefixes):
    lab.run("render", "frames", "--problem=frame_detector", "--frames=20")
    lab.run("search", "frames", "--max-macs=200000", "--evaluations=1", "--out=study")
    film(sorted(lab.folder.glob("frames/images/*/*.png")), lab.folder / "hall.mp4", H264)
    label = [prefixes["hub"] / "bin/brood", "label", "study", "hall.mp4", "--count=3", "--out=new"]
    loaded = libraries_loaded(lab, *label)
    assert len(list(lab.folder.glob("new/images/*.png"))) == 3
    assert any("libavcodec" in library for library in loaded)
    assert not foreign(loaded, prefixes["hub"])


def test_the_unit_and_the_recipe_name_this_program(prefixes):
    brood = prefixes["hub"] / "bin/brood"
    unit = (prefixes["hub"] / "lib/systemd/system/brood-worker.service").read_text()
    assert f'ExecStart="{brood}" worker ${{BROOD_ROUTER}}' in unit
    assert "\nSlice=-.slice\nCPUWeight=1\n" in unit
    _, version = subprocess.check_output([brood, "--version"], text=True).split()
    assert f"version: {version}\n" in (ROOT / "deploy/recipe.yaml").read_text()


@pytest.mark.parametrize(
    ("words", "offered"),
    [("brood s", "search serve show status"), ("brood worker --yield-a", "--yield-above")],
)
def test_bash_completes_commands_and_flags(prefixes, words, offered):
    script = f"""source share/bash-completion/completions/brood; COMP_WORDS=({words})
        COMP_CWORD={words.count(" ")}; _brood bin/brood; echo "${{COMPREPLY[@]}}" """
    answer = subprocess.check_output(["bash", "-c", script], cwd=prefixes["hub"], text=True)
    assert answer.strip() == offered
