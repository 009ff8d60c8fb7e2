"""Starts programs that see a mount of their own."""

import os

import pytest


def spawner_with_mount(lab, mount, *unshare_flags):
    """`mount` is a shell command. Skips the test where it cannot be run."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", "--mount", *unshare_flags, *as_root]
    shell = [*unshare, "sh", "-c", f'{mount} && exec "$@"', "sh"]
    if lab.spawn(*shell, "true").wait() != 0:
        pytest.skip("needs the privilege to make namespaces")
    return lambda *command: lab.spawn(*shell, *command)
