"""The workflow as Snakemake's users know it."""

import json
import re
import shutil
import sys

import pytest
from filelock import FileLock
from snakemake.exceptions import WorkflowError
from snakemake.utils import validate

from gpu_evidence.pipeline.settings import config_schema
from support import ROOT, call, cli, edit, expect, measured, run_here, snapshot, verdicts

SCHEMA = ROOT / "workflow/schemas/config.schema.json"
NOISE = ("CalledProcessError", "WorkflowError", "RuleException", "Error in rule")
IMPORTER = """
config |= {{"samples": ["a"], "source": ".", "backends": "wgpu", "adapter": "software"}}

rule all:
    input: "mine.txt"

rule reference:
    output: "mine.txt"
    shell: "echo mine > {{output}}"

module gpu:
    snakefile: {snakefile!r}
    config: config
    prefix: "results"

use rule * from gpu as gpu_*
"""


def test_questions_change_nothing_and_wait_for_nothing(project):
    edit(project / "tiny/polynomial.wgsl", "// y =", "// Now y =")
    before = {name: snapshot(project / name) for name in ("evidence", ".gpu-evidence")}
    with FileLock(project / ".gpu-evidence/lock"):
        expect(run_here(project, "-n"), 0, "Measure tiny on wgpu", "Publish the evidence")
        graph = expect(
            run_here(project, "--dag"), 0, "digraph", "backend: wgpu", "experiment: tiny"
        )
    assert graph.count("->") == 7
    assert before == {name: snapshot(project / name) for name in before}


def test_reading_the_snakefile_leaves_no_folder_variable_or_exit_handler(tmp_path):
    (tmp_path / "Snakefile").write_text(
        "import atexit, os\n"
        "import gpu_evidence.pipeline.glue\n"
        "before = dict(os.environ), atexit._ncallbacks()\n"
        f"include: {str(ROOT / 'Snakefile')!r}\n"
        "assert before == (dict(os.environ), atexit._ncallbacks())\n"
    )
    listed = call(sys.executable, "-m", "snakemake", "--list-rules", cwd=tmp_path)
    expect(listed, 0, "triangle", "measure")
    assert {path.name for path in tmp_path.iterdir()} <= {"Snakefile", ".snakemake"}


def test_the_summary_and_the_report_show_each_result(project):
    table = expect(run_here(project, "--summary"), 0)
    assert re.search(r"quick/tiny/build-\S+/wgpu-\S+\t.*\tmeasure\t.*\tok\tno update", table)
    expect(run_here(project, "--report", "report.html"), 0, "Report created")
    report = (project / "report.html").read_text()
    assert all(name in report for name in ("summary.json", "timing-polynomial-speed.svg"))
    assert "manifest.json" not in report


def test_an_experiment_is_a_target_and_a_green_run_is_brief(project):
    shutil.copytree(project / "tiny", project / "other-one")
    shutil.copytree(project / "tiny", project / "unasked")
    (project / "other-one.py").write_text("raise SystemExit('a script of the same name was run')")
    output = expect(run_here(project, "other-one"), 0)
    assert measured(output) == ["other-one on wgpu"]
    assert verdicts(project, "other-one") == {"reference": "pass", "wgpu": "pass"}
    assert not (project / "evidence/reference/unasked").exists()
    jobs = 5
    assert len(output.partition("experiment  ")[0].splitlines()) <= jobs
    assert output.endswith("Report: evidence/index.html\n")
    expect(run_here(project, "othr"), 1, "No rule to produce othr")


def test_a_failed_check_reads_as_a_verdict_and_an_error_as_a_message(project):
    edit(project / "tiny/experiment.py", "14 * 2.0**-23", "0.0")
    failed = expect(run_here(project), 1, "FAIL runs/wgpu", "Some checks failed.")
    edit(project / "tiny/experiment.py", "np.arange", "np.arrange")
    broken = expect(cli(project, "run", "--config", "source=."), 2, "ERROR in reference tiny")
    assert not any(word in failed + broken for word in NOISE)
    assert "Assuming" not in broken


def test_it_works_as_a_module_beside_other_rules_and_settings(project):
    (project / "Snakefile").write_text(IMPORTER.format(snakefile=str(ROOT / "Snakefile")))
    shutil.rmtree(project / "evidence")

    def snakemake(*arguments):
        return call(sys.executable, "-m", "snakemake", "--cores", "2", *arguments, cwd=project)

    assert measured(expect(snakemake("all", "gpu_tiny"), 0)) == ["tiny on wgpu"]
    assert (project / "mine.txt").read_text() == "mine\n"
    assert list(project.glob("results/.gpu-evidence/quick/tiny/*/reference"))
    expect(snakemake(), 0, "Nothing to be done")
    edit(project / "tiny/experiment.py", "14 * 2.0**-23", "0.0")
    failed = expect(snakemake("gpu_evidence", "--config", "deadline=99"), 1, "FAIL runs/wgpu")
    assert not measured(failed)
    assert not any(word in failed for word in NOISE)


def test_the_schema_is_that_of_the_settings():
    assert json.loads(SCHEMA.read_text()) == config_schema()
    validate({"experiments": "a,b", "backends": ["wgpu"], "label": 7}, str(SCHEMA))
    for wrong in ({"experiment": "a"}, {"scale": "huge"}, {"deadline": 0}):
        with pytest.raises(WorkflowError):
            validate(wrong, str(SCHEMA))
