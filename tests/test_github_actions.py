"""Runs the shell steps of .github/workflows/evidence.yml on a tiny experiment."""

import shutil
from xml.etree import ElementTree

import pytest
import yaml

import support
from installs import command_on_path, conda_environment

WORKFLOWS = support.ROOT / ".github/workflows"
EVIDENCE = yaml.safe_load((WORKFLOWS / "evidence.yml").read_text())
STEPS = EVIDENCE["jobs"]["evidence"]["steps"]
UPLOADS = {
    step["with"]["name"]: step for step in STEPS if "upload-artifact" in step.get("uses", "")
}
AFTER_FAILURE = ("${{ !cancelled() }}", "always()")


def named(start):
    (step,) = (step for step in STEPS if step.get("name", "").startswith(start))
    return step


class Runner:
    """A workspace, and the shell that GitHub starts for `shell: bash`."""

    def __init__(self, folder):
        self.folder, self.summary = folder, folder / "summary"
        self.env = EVIDENCE["env"] | command_on_path(folder)
        self.env |= {"SOURCE": "mine", "BACKENDS": "wgpu", "FAIL_SLOWER": "5%"}
        self.env["GITHUB_STEP_SUMMARY"] = str(self.summary)

    def step(self, start, code, *words):
        shell = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", named(start)["run"])
        return support.expect(support.call(*shell, cwd=self.folder, env=self.env), code, *words)

    def uploaded(self, artifact):
        paths = UPLOADS[artifact]["with"]["path"].replace("${{ env.FRESH }}", self.env["FRESH"])
        return [file for pattern in paths.split() for file in self.folder.glob(pattern)]

    def junit_failures(self):
        (junit,) = self.uploaded("junit")
        cases = ElementTree.parse(junit).findall("testsuite/testcase")
        assert "control missing_term" in [case.get("name") for case in cases]
        return [case.get("name") for case in cases if case.find("failure") is not None]


@pytest.fixture(scope="module")
def green(tmp_path_factory):
    runner = Runner(tmp_path_factory.mktemp("green"))
    (runner.folder / "mine").mkdir()
    support.expect(support.cli(runner.folder / "mine", "new", "poly"), 0)
    shutil.copytree(runner.folder / "mine", runner.folder / "base/mine")
    runner.step("Regenerate", 0)
    assert "Done" not in runner.step("Add this run", 0)
    return runner.folder


@pytest.fixture
def runner(green, tmp_path):
    """As a fresh checkout, it has green evidence committed; it also has the earlier builds."""
    skipped = shutil.ignore_patterns(EVIDENCE["env"]["FRESH"], "logs")
    return Runner(shutil.copytree(green, tmp_path / "workspace", ignore=skipped))


def test_a_green_run_is_reported(green, tmp_path):
    runner = Runner(shutil.copytree(green, tmp_path / "workspace"))
    runner.step("Report", 0)
    assert "| poly | pass | pass |" in runner.summary.read_text()
    assert runner.junit_failures() == []
    runner.step("Compare", 0)
    assert "| time | polynomial/speed/horner |" in runner.summary.read_text()


def test_a_red_run_is_reported_and_fails_the_comparison(runner):
    shader = runner.folder / "mine/poly/polynomial.wgsl"
    shader.write_text(shader.read_text().replace("x[id.x] + 1.0", "x[id.x] - 1.0"))
    runner.step("Regenerate", 1)
    runner.step("Report", 0)
    assert "| poly | pass | fail |" in runner.summary.read_text()
    assert runner.junit_failures() == ["horner/values"]
    (evidence,) = runner.uploaded("evidence")
    assert (evidence / "index.html").is_file()
    runner.step("Compare", 1)


def test_after_an_error_the_committed_verdicts_are_not_reported(runner):
    (runner.folder / "mine/poly/experiment.py").write_text("misspelt")
    runner.step("Regenerate", 2)
    runner.step("Report", 1)
    assert runner.summary.read_text().startswith("The run ended without verdicts")
    assert any("misspelt" in log.read_text() for log in runner.uploaded("logs"))


def test_reports_and_logs_are_kept_after_a_failure():
    assert set(UPLOADS) == {"evidence", "junit", "logs"}
    assert all(step["if"] in AFTER_FAILURE for step in (named("Report"), *UPLOADS.values()))
    assert UPLOADS["logs"]["with"]["include-hidden-files"]


def test_only_the_deployment_may_write_and_it_runs_no_code_of_the_project():
    jobs = EVIDENCE["jobs"]
    assert EVIDENCE["permissions"] == {}
    assert {name: job["permissions"] for name, job in jobs.items()} == {
        "evidence": {"contents": "read"},
        "pages": {"pages": "write", "id-token": "write"},
    }
    assert [step["uses"].split("@")[0] for step in jobs["pages"]["steps"]] == [
        "actions/deploy-pages"
    ]
    assert not any("${{" in step.get("run", "") for step in STEPS)


@pytest.mark.slow
def test_actionlint_passes(tmp_path):
    env = conda_environment(tmp_path / "lint", "-c", "conda-forge", "actionlint", "shellcheck")
    support.expect(support.call("actionlint", *WORKFLOWS.iterdir(), cwd=tmp_path, env=env), 0)
