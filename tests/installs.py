"""Ways to have the product, and the tools that test it, on the path."""

import os
import shlex
import shutil
import sys

import support

OUTSIDE = {"PYTHONPATH": ""}
"""Keeps a process from importing the checkout's library."""


def command_on_path(folder):
    """The variables under which `gpu-evidence` is the checkout's, installed or not."""
    command = folder / "gpu-evidence"
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m gpu_evidence "$@"\n')
    command.chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def conda_environment(prefix, *arguments):
    """Creates it with micromamba, and returns the variables that activate it."""
    assert shutil.which("micromamba"), "this test needs micromamba"
    create = ("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *arguments)
    support.expect(support.call(*create, cwd=prefix.parent, env=OUTSIDE), 0)
    return OUTSIDE | {"PATH": f"{prefix}/bin{os.pathsep}{os.environ['PATH']}"}
