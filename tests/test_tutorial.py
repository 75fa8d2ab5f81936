"""Runs the `sh` blocks of docs/tutorial.md. A `text` block is output, where `...` is anything."""

import os
import re
import subprocess
from urllib.request import urlopen

import pytest
from markdown_it import MarkdownIt

import support
from installs import OUTSIDE, command_on_path

PART_ONE, PART_TWO = (support.ROOT / "docs/tutorial.md").read_text().split("\n# Part two")


def steps(text):
    """Each block of commands, with the lines that it has to print."""
    found = []
    for token in MarkdownIt().parse(text):
        if token.info == "sh":
            found.append((token.content, []))
        elif token.info == "text":
            found[-1][1].extend(filter(None, token.content.splitlines()))
    return found


def serve(commands, folder, env):
    """Does not end by itself, so it is stopped once it has served the report and the page."""
    start = ["sh", "-ec", f"exec {commands}"]
    env = os.environ | support.ENVIRONMENT | env
    with subprocess.Popen(start, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            output = server.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+/", output)[0]
            with urlopen(address) as report, urlopen(f"{address}pages/poly/") as page:
                assert b"pages/poly/" in report.read()
                assert b"Horner" in page.read()
        finally:
            server.terminate()
    return output


def follow(chosen, folder, env):
    for commands, expected in chosen:
        if commands.startswith("gpu-evidence serve"):
            output = serve(commands, folder, env)
        else:
            output = support.expect(support.call("sh", "-ec", commands, cwd=folder, env=env), 0)
        for line in expected:
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert re.search(f"^{pattern}$", output, re.MULTILINE), f"{line}\nnot in\n{output}"


def test_the_tutorial_after_its_installation(tmp_path, tmp_path_factory):
    follow(steps(PART_ONE)[1:], tmp_path, command_on_path(tmp_path_factory.mktemp("bin")))
    assert (tmp_path / "public/polynomial/index.html").is_file()


@pytest.mark.slow
def test_the_second_part_by_itself(tmp_path, tmp_path_factory):
    follow(steps(PART_TWO), tmp_path, command_on_path(tmp_path_factory.mktemp("bin")))
    assert (tmp_path / "public/rings/index.html").is_file()


@pytest.mark.slow
def test_the_whole_tutorial(tmp_path):
    # Each block has a shell of its own, so what `activate` does is done here.
    path = f"{tmp_path}/.venv/bin:{os.environ['PATH']}"
    env = OUTSIDE | {"CHECKOUT": str(support.ROOT), "PATH": path}
    follow(steps(PART_ONE + PART_TWO), tmp_path, env)
    assert (tmp_path / "public/rings/index.html").is_file()
