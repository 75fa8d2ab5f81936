"""An author's mistake gets a file, a line and a cause."""

import pytest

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
        ("COUNT // 64", "COUNT / 64", "whole numbers"),
    ],
)
def test_python_mistakes(project, old, new, cause):
    file = project / "tiny/experiment.py"
    line = line_of(file, old)
    edit(file, old, new)
    expect(run_here(project), 1, f"tiny/experiment.py:{line}: ", cause)


def test_a_shader_that_does_not_compile_is_published_with_its_line(project):
    file = project / "tiny/polynomial.wgsl"
    edit(file, "sum += power", "sum += powr")
    expect(cli(project, "run", "--config", "source=.", "adapter=software"), 1)
    for backend in ("chrome", "wgpu"):
        failures = failed_checks(read(run_folder(project, backend) / "summary.json"))
        assert f"tiny/polynomial.wgsl:{line_of(file, 'powr')}:12" in failures["no WebGPU errors"]
        assert "powr" in failures["no WebGPU errors"]


def test_a_judge_that_looks_at_nothing_fails(project):
    edit(project / "tiny/experiment.py", "judge=judge", "judge=lambda *_: []")
    gaps = ("yielded no check", "no Control was yielded for the case missing_term", "speed/powers/")
    expect(run_here(project), 1, *gaps)


def test_a_neighbour_that_the_hash_would_miss_is_refused(project):
    (project / "count.txt").write_text("14")
    sneaky = "int(open(__file__.replace('tiny/experiment.py', 'count.txt')).read())"
    edit(project / "tiny/experiment.py", "1 << 14", f"1 << {sneaky}")
    expect(run_here(project), 1, "reads count.txt", '"../count.txt"')
