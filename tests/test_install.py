"""The product outside this checkout. The slow tests install what is committed, and download."""

import shutil
import sys
import zipfile

import pytest

import support
from gpu_evidence.experiment.folder import files_under, find_experiments
from installs import OUTSIDE, conda_environment

ROOT = support.ROOT
# Between them: a shader of one's own, shared files, published figures and a page's own views.
EXPERIMENTS = ("--config", "experiments=triangle,wavefront", "adapter=software")
GREEN = ("triangle ", "wavefront ", "Report: evidence/index.html")


def build_wheel(project, folder):
    command = (sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", folder)
    support.expect(support.call(*command, cwd=project), 0)
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    with zipfile.ZipFile(build_wheel(ROOT, tmp_path_factory.mktemp("dist"))) as wheel:
        wheel.extractall(site)
    return site


@pytest.fixture
def clone(tmp_path):
    """With a space in its path, and without the evidence that a run has to make."""
    support.expect(support.call("git", "clone", "--quiet", ROOT, "a clone", cwd=tmp_path), 0)
    shutil.rmtree(tmp_path / "a clone/evidence", ignore_errors=True)
    return tmp_path / "a clone"


def test_the_wheel_holds_the_library_and_the_workflow_and_nothing_else(unpacked):
    library = ROOT / "workflow/gpu_evidence"
    project = [ROOT / name for name in ("Snakefile", "envs/environment.yaml")]
    project += [ROOT / "envs/requirements.txt", *files_under(ROOT / "workflow")]
    expected = {
        file.relative_to(library).as_posix()
        if file.is_relative_to(library)
        else f"bundle/{file.relative_to(ROOT).as_posix()}"
        for file in project
    }
    assert set(support.snapshot(unpacked / "gpu_evidence")) == expected
    (entry_points,) = unpacked.glob("*.dist-info/entry_points.txt")
    assert set(unpacked.iterdir()) == {unpacked / "gpu_evidence", entry_points.parent}
    assert "gpu-evidence = gpu_evidence.cli.main:main" in entry_points.read_text()


def test_bundled_experiments_keep_their_hashes(unpacked):
    wheel, checkout = (
        {name: folder.sources for name, folder in find_experiments(root / "experiments").items()}
        for root in (unpacked / "gpu_evidence/bundle/workflow", ROOT / "workflow")
    )
    assert wheel == checkout


@pytest.mark.parametrize(("version", "advises"), [("3 14", True), ("3 12", False)])
def test_set_up_says_which_python_has_wheels(tmp_path, version, advises):
    for name in ("scripts", "envs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    # An environment of that Python, in which pip fails.
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/pip").touch()
    (tmp_path / ".venv/bin/python").write_text(f'#!/bin/sh\n[ "$1" = -c ] && echo {version}\n')
    (tmp_path / ".venv/bin/python").chmod(0o755)
    failed = support.call("scripts/run", cwd=tmp_path, env={"PYTHON": sys.executable})
    assert ("PYTHON=python3.13" in support.expect(failed, 2, "could not install")) == advises


@pytest.mark.slow
def test_the_oldest_dependencies_run_every_command(tmp_path):
    venv, uv = tmp_path / "venv", (sys.executable, "-m", "uv")
    support.expect(support.call(*uv, "venv", "--python", sys.executable, venv, cwd=tmp_path), 0)
    install = ("pip", "install", "--python", venv, "--resolution", "lowest-direct")
    support.expect(support.call(*uv, *install, "-r", ROOT / "pyproject.toml", cwd=tmp_path), 0)
    (tmp_path / "t.csv").write_text(
        "a_ns,b_ns\n" + "".join(f"{n},{2 * n}\n" for n in range(50, 99))
    )
    for command in (
        "--help",
        "doctor",
        "new poly",
        "check poly",
        "mutate poly",
        "run --config experiments=triangle,spring,wavefront adapter=software",
        "run --report report.html --config experiments=triangle adapter=software",
        "verify evidence",
        "verdicts --format junit",
        "import evidence --label again",
        "compare evidence evidence",
        "timings t.csv",
    ):
        gpu_evidence = (venv / "bin/python", "-m", "gpu_evidence", *command.split())
        support.expect(support.call(*gpu_evidence, cwd=tmp_path, timeout=200), 0)


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_in_an_empty_folder(origin, clone, tmp_path):
    venv, empty = tmp_path / "venv", tmp_path / "empty"
    empty.mkdir()
    support.expect(support.snakemake(clone, *EXPERIMENTS, root=clone, env=OUTSIDE), 0)
    package = (
        build_wheel(clone, tmp_path / "dist") if origin == "wheel" else f"git+{clone.as_uri()}"
    )
    support.expect(support.call(sys.executable, "-m", "venv", venv, cwd=tmp_path), 0)
    support.expect(support.call(venv / "bin/pip", "install", package, cwd=venv, env=OUTSIDE), 0)
    moved = clone.rename(tmp_path / "moved")

    def installed(*arguments):
        return support.call(venv / "bin/gpu-evidence", *arguments, cwd=empty, env=OUTSIDE)

    support.expect(installed("run", *EXPERIMENTS), 0, *GREEN)
    for evidence in ("evidence", moved / "evidence"):
        assert "Outdated" not in support.expect(installed("verify", evidence), 0, "all pass")
    support.expect(installed("run", "--profile", "slurm"), 2, "gpu-evidence[slurm]")
    plugin = "snakemake-executor-plugin-slurm"
    support.expect(support.call(venv / "bin/pip", "install", plugin, cwd=venv, env=OUTSIDE), 0)
    support.expect(
        installed("run", "-n", "--profile", "slurm"), 0, "bundle/workflow/profiles/slurm"
    )


@pytest.mark.slow
def test_scripts_run_sets_up_a_fresh_clone_once(clone):
    first, second = (
        support.call("scripts/run", *EXPERIMENTS, cwd=clone, env=OUTSIDE) for _ in range(2)
    )
    support.expect(first, 0, "Installing", *GREEN)
    again = support.expect(second, 0, *GREEN)
    assert "Installing" not in again
    assert "Done" not in again
    verify = support.call(".venv/bin/gpu-evidence", "verify", "evidence", cwd=clone, env=OUTSIDE)
    support.expect(verify, 0, "all pass")


@pytest.mark.slow
def test_the_conda_environment_runs_the_workflow(clone, tmp_path):
    env = conda_environment(tmp_path / "conda", "--file", clone / "envs/environment.yaml")
    snakemake = tmp_path / "conda/bin/snakemake"
    support.expect(support.call(snakemake, *EXPERIMENTS, cwd=clone, env=env), 0, *GREEN)
