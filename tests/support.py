"""Runs the product as a user does, and reads what it wrote."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from gpu_evidence.evidence.draft import editing
from gpu_evidence.evidence.hashes import SUMS, file_hash, files_in, write_sums
from gpu_evidence.evidence.reconcile import Reconciler
from gpu_evidence.experiment.folder import find_experiments

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = {"PYTHONPATH": str(ROOT / "workflow"), "COLUMNS": "200", "NO_COLOR": "1"}


def call(*command, cwd, env=None, timeout=600):
    """The finished process; `stdout` holds both streams."""
    return subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, **ENVIRONMENT, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
    )


def snakemake_command(*arguments, root=ROOT, **config):
    settings = ["--config", *(f"{key}={value}" for key, value in config.items())] if config else []
    start = [sys.executable, "-m", "snakemake", "-s", str(root / "Snakefile"), "--cores", "4"]
    return [*start, *arguments, *settings]


def snakemake(cwd, *arguments, env=None, root=ROOT, **config):
    return call(*snakemake_command(*arguments, root=root, **config), cwd=cwd, env=env)


def run_here(cwd, *arguments, **config):
    """Runs the experiments in `cwd`, by default on the quicker backend alone."""
    defaults = {"source": ".", "backends": "wgpu", "adapter": "software"}
    return snakemake(cwd, *arguments, **defaults | config)


def measured(output):
    """What a run's output says was measured, such as `tiny on wgpu`."""
    return sorted(re.findall(r"^Done: measure (.*)$", output, re.MULTILINE))


def cli(cwd, *arguments, env=None):
    return call(sys.executable, "-m", "gpu_evidence", *arguments, cwd=cwd, env=env)


def expect(process, code, *words):
    """Checks the exit code, that the output has each of the words, and that it has no traceback."""
    assert process.returncode == code, process.stdout
    assert "Traceback" not in process.stdout, process.stdout
    for word in words:
        assert word in process.stdout, process.stdout
    return process.stdout


def git(project, *arguments):
    identity = ("-c", "user.name=a", "-c", "user.email=a@example.invalid")
    return call("git", *identity, *arguments, cwd=project)


def commit(project):
    expect(git(project, "add", "evidence", "tiny"), 0)
    expect(git(project, "commit", "--quiet", "-m", "runs"), 0)


def edit(path, old, new):
    """Keeps the modification time, as a restored backup would."""
    text, before = path.read_text(), path.stat()
    assert old in text
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def write_experiment(folder, **files):
    """`experiment_py="..."` writes `experiment.py`, dedented."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(textwrap.dedent(text).lstrip("\n"))


def run_folder(project, backend="wgpu", experiment="tiny"):
    (folder,) = project.glob(f"evidence/runs/{backend}-*/{experiment}")
    return folder


def verdicts(project, experiment="tiny"):
    """By backend."""
    found = summaries(project / "evidence", experiment)
    return {target.split("-")[0]: summary["verdict"] for target, summary in found.items()}


def failed_checks(summary):
    return {
        check["name"]: check.get("detail") for check in summary["checks"] if not check["passed"]
    }


def read(path):
    return json.loads(Path(path).read_text())


def rewrite(path, change):
    document = read(path)
    change(document)
    path.write_text(json.dumps(document))


def reconcile(project, source="."):
    """What any run does to the experiments that it was not asked for."""
    with editing(project / "evidence") as draft:
        Reconciler(draft, find_experiments(project / source)).reconcile()


def summaries(evidence, experiment):
    runs = evidence.glob(f"runs/*/{experiment}/summary.json")
    reference = evidence / "reference" / experiment / "summary.json"
    return {"reference": read(reference)} | {path.parts[-3]: read(path) for path in sorted(runs)}


def snapshot(folder):
    return {name: file_hash(folder / name) for name in files_in(folder)}


def rehash(evidence):
    write_sums(evidence, {name: sha for name, sha in snapshot(evidence).items() if name != SUMS})


def idle(page):
    """Waits until the page has done everything that it was asked to."""
    page.wait_for_selector("body:not([data-state=busy])", state="attached")
