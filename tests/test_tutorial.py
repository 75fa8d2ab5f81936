"""Runs the commands of the tutorial and of the how-tos."""

import os

import pytest

import support
from following import follow, save_files, steps
from installs import OUTSIDE, command_on_path

PART_ONE, PART_TWO = (support.ROOT / "docs/tutorial.md").read_text().split("\n# Part two")
HOW_TOS = {path.stem: path.read_text() for path in sorted(support.ROOT.glob("docs/how-to/*.md"))}


@pytest.mark.parametrize("name", HOW_TOS)
def test_a_how_to_without_the_workflow(name, tmp_path, tmp_path_factory):
    save_files(HOW_TOS[name], tmp_path)
    quick = [step for step in steps(HOW_TOS[name]) if "gpu-evidence run" not in step[0]]
    assert quick
    follow(quick, tmp_path, command_on_path(tmp_path_factory.mktemp("bin")))


@pytest.mark.slow
def test_the_sweep_is_timed_and_ranked(tmp_path, tmp_path_factory):
    save_files(HOW_TOS["sweep"], tmp_path)
    follow(steps(HOW_TOS["sweep"]), tmp_path, command_on_path(tmp_path_factory.mktemp("bin")))
    summary = support.read(support.run_folder(tmp_path, "wgpu", "squares") / "summary.json")
    assert [len(ranking["rows"]) for ranking in summary["rankings"]] == [3, 3]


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
