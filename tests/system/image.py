"""The Dockerfile's last stages with no container engine: overlays on a bare Debian, entered with
chroot. The bare root is made once, and kept in ~/.cache/brood-tests."""

import fcntl
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from tests.system.harness import ROOT

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "brood-tests")
DOCKERS_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def read_stages():
    """The instructions of each stage, in the Dockerfile's order."""
    stages = {}
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    for line in re.findall(r"^[A-Z].*", text, re.MULTILINE):
        if line.startswith("FROM "):
            stage = stages[line.split()[-1]] = []
        stage.append(line.split(maxsplit=1))
    return stages


def is_in_context(file):
    """As Docker reads .dockerignore: the last pattern that fits the file or a folder above wins."""
    places = [Path(file), *Path(file).parents[:-1]]
    is_in = True
    for pattern in re.findall(r"^[^#\s].*", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        if any(place.full_match(pattern.removeprefix("!")) for place in places):
            is_in = pattern.startswith("!")
    return is_in


def bare_root(suite):
    """What `debian:SUITE-slim` is made from."""
    if os.geteuid() != 0 or not shutil.which("debootstrap"):
        pytest.skip("needs root and debootstrap")
    root, partial = CACHE / suite, CACHE / f"{suite}.partial"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            shutil.rmtree(partial, ignore_errors=True)
            # Its mounts end with the namespace, even if it is killed.
            debootstrap = ["unshare", "--mount", "debootstrap", "--variant=minbase"]
            subprocess.run([*debootstrap, suite, partial], check=True)
            shutil.rmtree(partial / "var/cache/apt/archives")
            partial.rename(root)
    return root


@dataclass
class Volume:
    source: Path
    target: str
    read_only: bool = False


@dataclass
class Image:
    layers: list[Path]  # The top one first.
    variables: dict[str, str] = field(default_factory=lambda: {"PATH": DOCKERS_PATH})
    user: str = "0"
    workdir: str = "/"

    def find(self, path):
        files = (layer / path.lstrip("/") for layer in self.layers)
        return next(filter(Path.exists, files), None)

    def run(self, lab, *command, variables=None, volumes=(), name="box", hosts=None, enter=()):
        """Starts a container called `name`, in the caller's network or the one that `enter` enters.
        `hosts` has addresses by name. What it writes lands in the program's `layer`."""
        folder = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=lab.folder))
        for part in ("layer/etc", "work", "root"):
            (folder / part).mkdir(parents=True)
        known = {"localhost": "127.0.0.1"} | (hosts or {})
        (folder / "layer/etc/hosts").write_text("".join(f"{a} {n}\n" for n, a in known.items()))
        layers = f"lowerdir={':'.join(map(str, self.layers))},upperdir=layer,workdir=work"
        steps = [
            ["cd", folder],
            ["hostname", name],
            ["mount", "-t", "overlay", "-o", layers, "overlay", "root"],
            *(["mount", "--rbind", f"/{part}", f"root/{part}"] for part in ("dev", "proc", "sys")),
        ]
        for volume in volumes:
            target, mode = f"root{volume.target}", "ro" if volume.read_only else "rw"
            steps.append(["mkdir", "-p", target] if volume.source.is_dir() else ["touch", target])
            steps.append(["mount", "--bind", "-o", mode, volume.source, target])
        settings = [f"{key}={value}" for key, value in (self.variables | (variables or {})).items()]
        chroot = ["exec", "chroot", f"--userspec={self.user}", "root"]
        steps.append([*chroot, "env", "-i", "-C", self.workdir, *settings, *command])
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        program = lab.spawn(*enter, "unshare", "--mount", "--uts", "sh", "-c", script)
        program.layer = folder / "layer"
        return program


class Images:
    """Builds stages by name. `built` has the folders that the first stages would leave, by their
    path there; any other path is taken from this machine."""

    def __init__(self, lab, built):
        self.lab, self.built, self.images, self.stages = lab, built, {}, read_stages()

    def __getitem__(self, name):
        if debian := re.fullmatch(r"debian:(\w+)-slim", name):
            return Image([bare_root(debian[1])])
        if name not in self.images:
            image = None
            for instruction, rest in self.stages[name]:
                image = self.follow(image, instruction, rest)
            self.images[name] = image
        return self.images[name]

    def follow(self, image, instruction, rest):
        match instruction, *rest.split():
            case "FROM", parent, "AS", _:
                return self[parent]
            case "COPY", stage, source, target if stage.startswith("--from="):
                return replace(image, layers=[self.copy(source, target), *image.layers])
            case "RUN", *_:
                program = image.run(self.lab, "sh", "-c", rest)
                assert program.wait() == 0, program.log
                return replace(image, layers=[program.layer, *image.layers])
            case "ENV", *settings:
                expanded = [
                    re.sub(r"\$(\w+)", lambda m: image.variables[m[1]], s) for s in settings
                ]
                variables = dict(setting.split("=", 1) for setting in expanded)
                return replace(image, variables=image.variables | variables)
            case "USER", user:
                return replace(image, user=user)
            case "WORKDIR", workdir:
                return replace(image, workdir=workdir)
            case "CMD", *_:
                return image
        raise NotImplementedError(f"{instruction} {rest}")

    def copy(self, source, target):
        layer = Path(tempfile.mkdtemp(prefix="copy-", dir=self.lab.folder))
        copy = layer / target.lstrip("/")
        if source in self.built:
            shutil.copytree(self.built[source], copy, symlinks=True, copy_function=os.link)
        else:
            copy.mkdir(parents=True)
            shutil.copy(source, copy)
        return layer
