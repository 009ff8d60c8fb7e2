"""What a newcomer meets first: the help, and the demo."""

import re
import shlex

from PIL import Image


def test_each_command_has_one_screen_with_an_example_of_its_own_flags(lab):
    overview = lab.run("--help").out
    assert "detector" in overview
    commands = re.findall(r"^  ([a-z]+)  +[A-Z]", overview, re.MULTILINE)
    assert {"search", "label", "compare", "worker", "tell"} < set(commands)
    for command in commands:
        screen = lab.run(command, "--help").out
        assert len(screen.splitlines()) <= 45, command
        assert max(map(len, screen.splitlines())) <= 100, command
        example = shlex.split(screen.splitlines()[2])
        assert example[:3] == ["Example:", "brood", command]
        explained = re.findall(r"^  (--[\w-]+)", lab.run(command, "--help-all").out, re.MULTILINE)
        assert {word for word in example if word.startswith("--")} <= set(explained)
        assert all(flag in screen for flag in explained)


def test_help_after_a_problem_or_an_algorithm_gives_its_settings_alone(lab):
    problem = lab.run("search", "--problem", "frame_detector", "--help").out
    assert "mirroring" in problem
    assert "bitvector" not in problem
    assert "max_members" in lab.run("search", "--algorithm=sliding", "--help").out
    assert "frame_detector" in lab.run("search", "--problem=frames", "--help").out


def test_the_demo_ends_with_a_picture_and_the_commands_for_ones_own_frames(lab):
    demo = lab.run("demo", "--evaluations=1", "--max-macs=500000")
    assert "rendered" in demo.log
    picture = re.search(r"new frames: (.*)", demo.out)[1]
    assert Image.open(lab.folder / picture).size == (1280, 960)
    assert demo.out.splitlines()[-2].startswith("  brood search frames")
