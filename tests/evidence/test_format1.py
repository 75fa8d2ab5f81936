"""What the first release stored, and what it taught, keep working.

`format1.tar.xz` was made by commit 8518889: its template with a study, the evidence of
`run --config source=. adapter=software label=old`, and its tutorial.
"""

import shutil
import tarfile
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from gpu_evidence.evidence.stored import open_evidence
from installs import command_on_path
from support import call, cli, edit, expect, reconcile, run_here, snapshot

OLD = ("chrome-swiftshader-old", "cpu-amd-epyc-old", "wgpu-llvmpipe-old")
VERIFY = ("verify", "evidence", "--source", ".")


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def raw(evidence):
    files = snapshot(evidence / "runs")
    return {t: [files[f"{t}/poly/{name}"] for name in ("record.json", "arrays.npz")] for t in OLD}


def old_verdicts(project):
    found = {item.target: item.summary.verdict for item in open_evidence(project / "evidence")}
    return [found[target] for target in OLD]


def test_it_verifies_and_takes_new_runs_with_every_run_kept(old):
    before = raw(old / "evidence")
    expect(cli(old, *VERIFY), 0, "4 summaries judged again", "index.html was not checked")
    expect(run_here(old, backends="chrome,wgpu"), 0)
    expect(cli(old, *VERIFY), 0, "7 summaries judged again")
    assert raw(old / "evidence") == before


def test_it_imports(old):
    before = raw(shutil.move(old / "evidence", old / ".theirs"))
    expect(cli(old, "import", ".theirs", "--source", "."), 0)
    assert old_verdicts(old) == ["pass"] * 3
    assert raw(old / "evidence") == before


def test_once_migrated_its_runs_go_by_their_programs(old):
    reconcile(old)
    edit(old / "poly/experiment.py", "Horner's rule is", "It is")
    edit(old / "poly/cpu.py", "14 roundings", "a few roundings")
    (old / "poly/notes.txt").write_text("ask Ann")
    reconcile(old)
    assert old_verdicts(old) == ["pass"] * 3
    edit(old / "poly/experiment.py", "degree=6", "degree=5")
    reconcile(old)
    assert old_verdicts(old) == ["outdated", "pass", "outdated"]
    edit(old / "poly/experiment.py", "degree=5", "degree=6")
    edit(old / "poly/cpu.py", "np.ones(8)", "np.ones(7)")
    reconcile(old)
    assert old_verdicts(old) == ["pass", "outdated", "pass"]


def test_runs_of_other_sources_are_not_migrated(old):
    edit(old / "poly/polynomial.wgsl", "sum += power", "sum -= power")
    reconcile(old)
    assert old_verdicts(old) == ["outdated"] * 3
    edit(old / "poly/polynomial.wgsl", "sum -= power", "sum += power")
    reconcile(old)
    assert old_verdicts(old) == ["pass"] * 3


def test_its_tutorial_runs_on_its_template(old, tmp_path_factory):
    shutil.rmtree(old / "evidence")
    (old / "poly/cpu.py").unlink()
    tutorial = old / "tutorial.md"
    blocks = [t.content for t in MarkdownIt().parse(tutorial.read_text()) if t.info == "sh"]
    tutorial.unlink()
    # The sample is what `new` wrote. Installing, `doctor` and `serve` have tests of their own.
    skipped = ("python3", "gpu-evidence doctor", "gpu-evidence new", "gpu-evidence serve")
    script = "".join(block for block in blocks if not block.startswith(skipped))
    env = command_on_path(tmp_path_factory.mktemp("bin"))
    said = ("16384 of 16384 differ", "Updated 1 quoted", "boast.md:2: ", "and all pass")
    output = expect(call("sh", "-ec", script, cwd=old, env=env), 0, *said)
    assert output.count("exit code 1") == 2
    assert "Done: measure" not in output.partition("exit code 1")[2]
