"""Findings and notes reach everything that a run publishes."""

import json

from support import cli, edit, expect, run_here


def test_a_finding_and_an_acceptance_are_shown_everywhere(tmp_path):
    expect(cli(tmp_path, "new", "tiny"), 0)
    shader = tmp_path / "tiny/polynomial.wgsl"
    edit(shader, "  var power = 1.0;", "  var power = 1.0; _ = x[id.x + 1u];\n  _ = x[id.x - 1u];")
    line = shader.read_text().splitlines().index("  _ = x[id.x - 1u];")
    acceptance = f'ge.Accept("bounds", "polynomial.wgsl:{line}", reason="<nobody> uses it")'
    edit(tmp_path / "tiny/experiment.py", "judge=judge", f"judge=judge, accepted=[{acceptance}]")
    place = f"polynomial.wgsl:{line + 1}"

    expect(run_here(tmp_path, backends="strict"), 1, place, "<nobody> uses it")
    (summary,) = tmp_path.glob("evidence/runs/strict-*/tiny/summary.json")
    checks = json.loads(summary.read_text())["checks"]
    assert [check["name"] for check in checks if not check["passed"]] == [f"tiny/{place}"]
    junit = cli(tmp_path, "verdicts", "--format", "junit").stdout
    for text in (junit, (tmp_path / "evidence/report/tiny.html").read_text()):
        assert place in text
        assert "&lt;nobody&gt; uses it" in text
    front = (tmp_path / "evidence/index.html").read_text()
    assert f'href="report/sources/tiny/polynomial.wgsl.html#L{line + 1}"' in front
    assert "_ = x[id.x - <s>1u</s>];" in front
    expect(cli(tmp_path, "verify", "evidence", "--source", "."), 1, place)
