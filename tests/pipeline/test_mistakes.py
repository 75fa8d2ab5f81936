"""An author's mistake gets a file, a line and a cause."""

import re

import pytest

from gpu_evidence.errors import SetupError
from gpu_evidence.evidence.building import build_reference
from gpu_evidence.experiment.folder import ExperimentFolder
from support import cli, edit, expect, failed_checks, read, run_folder, run_here


def line_of(path, text):
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def test_the_template_is_short_and_complete(green_project):
    assert len((green_project / "tiny/experiment.py").read_text().splitlines()) <= 60
    summary = read(run_folder(green_project, "chrome") / "summary.json")
    assert summary["controls"][0]["caught"]
    assert "says nothing about a GPU" in summary["timings"][0]["note"]
    expect(cli(green_project, "new", "tiny"), 2, "exists already")
    expect(cli(green_project, "new", "../up"), 2, "cannot name an experiment")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("COUNT = 1 << 14", "COUNT = 1 <<", "SyntaxError"),
        ("np.arange(COUNT)", "np.arrange(COUNT)", "AttributeError"),
        ('"polynomial.wgsl"', '"polynomal.wgsl"', "Did you mean 'polynomial.wgsl'"),
        ('["x"].astype(np.float32)', '["x"].copy()', "WGSL has no float64"),
        ('ge.Compare("speed", variants)', 'ge.Compare("speed", variants, rounds=3)', "6 rounds"),
        ("COUNT // 64", "COUNT / 64", "whole numbers"),
    ],
)
def test_python_mistakes(project, tmp_path, old, new, cause):
    file = project / "tiny/experiment.py"
    line = line_of(file, old)
    edit(file, old, new)
    with pytest.raises(SetupError, match=f"tiny/experiment.py:{line}: .*{re.escape(cause)}"):
        build_reference(ExperimentFolder(file.parent), "quick", tmp_path, None, 60)


def test_a_shader_that_does_not_compile_is_published_with_its_line(project):
    file = project / "tiny/polynomial.wgsl"
    edit(file, "sum += power", "sum += powr")
    expect(cli(project, "run", "--config", "source=.", "adapter=software"), 1)
    for backend in ("chrome", "wgpu"):
        failures = failed_checks(read(run_folder(project, backend) / "summary.json"))
        assert f"tiny/polynomial.wgsl:{line_of(file, 'powr')}:12" in failures["no errors"]
        assert "powr" in failures["no errors"]


def test_a_misspelt_tolerance_does_not_turn_the_comparison_off(project):
    figures = '{"figures": [{"id": "horner_error", "value": 1, "tolerence": 0}]}'
    (project / "tiny/published.json").write_text(figures)
    expect(run_here(project), 1, "unknown field `tolerence`")


def test_a_judges_error_is_published_without_paths(project):
    edit(
        project / "tiny/experiment.py",
        "    error = ",
        "    from numpy import nothing\n    error = ",
    )
    expect(run_here(project), 1, "cannot import name 'nothing' from 'numpy' (<path>)")


def test_a_judge_that_looks_at_nothing_fails(project):
    edit(project / "tiny/experiment.py", "judge=judge", "judge=lambda *_: []")
    gaps = ("yielded no check", "no Control was yielded for the case missing_term")
    expect(run_here(project), 1, *gaps)


@pytest.mark.parametrize(
    ("where", "what", "words"),
    [
        ("    x = np.arange", "raise SystemExit(0)", "sys.exit(0) was called"),
        (
            "    x = np.arange",
            "while True: pass",
            "the reference or the plan did not end within 3 s",
        ),
        ("    error = ", "__import__('time').sleep(99)", "the judge did not end within 3 s"),
    ],
)
def test_code_that_exits_or_hangs_ends_with_a_message(project, where, what, words):
    file = project / "tiny/experiment.py"
    edit(file, where, f"    {what}\n{where}")
    run = cli(
        project, "run", "--config", "source=.", "backends=wgpu", "adapter=software", "deadline=3"
    )
    expect(run, 2, f"tiny/experiment.py:{line_of(file, what)}: ", words)


def test_a_run_ends_by_repeating_its_errors(project):
    expect(cli(project, "new", "broken"), 0)
    edit(project / "broken/experiment.py", "    x = np.arange", "    1 / 0\n    x = np.arange")
    run = cli(project, "run", "--config", "source=.", "backends=strict", "adapter=software")
    *_, heading, error = expect(run, 2, "Done: judge tiny on strict").splitlines()
    assert heading == "Nothing was published, because these jobs ended in an error:"
    assert error.startswith("  reference broken: broken/experiment.py:")
    assert error.endswith("ZeroDivisionError: division by zero")


def test_a_study_may_not_read_project_data_that_no_other_machine_could_follow(project):
    (project.parent / "sizes.txt").write_text("1")
    measure = "lambda _, bench: bench.save('a', 'b', len(open('..' + '/sizes.txt').read()))"
    study = f"import gpu_evidence.api as ge\nstudy = ge.Study(measure={measure}, judge=print)"
    (project / "tiny/cpu.py").write_text(study)
    expect(run_here(project, backends="cpu"), 1, "tiny/cpu.py reads sizes.txt", "one plain string")


def test_nothing_built_while_its_sources_changed_is_kept(project):
    saboteur = "    open(__file__, 'a').write('#')\n    x = np.arange"
    edit(project / "tiny/experiment.py", "    x = np.arange", saboteur)
    expect(run_here(project), 1, "tiny was edited during the run")
    assert len(list(project.glob(".gpu-evidence/quick/tiny/*/reference"))) == 1
