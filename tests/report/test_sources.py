"""`evidence/sources/`: what it holds, what it never holds, and what links into it."""

import shutil

import pytest
from markupsafe import Markup

from gpu_evidence.errors import SetupError
from gpu_evidence.evidence.draft import editing
from gpu_evidence.evidence.hashes import read_sums
from gpu_evidence.evidence.source_lists import source_list
from support import call, cli, edit, expect, reconcile, rehash, snapshot, write_experiment


def share_a_module(project):
    write_experiment(project / "shared", words_py="WORD = 'rule'\n", unused_py="")
    edit(project / "tiny/experiment.py", "import numpy", "from ..shared import words\nimport numpy")


def test_it_verifies_from_its_own_sources_but_runs_them_only_when_named(project):
    share_a_module(project)
    write_experiment(project / "tiny", keys_json="SECRET", upload_py="SECRET", limits_py="")
    write_experiment(project / "tiny", limit_txt="0")
    reading = 'from . import limits\nfrom ..shared import words\nNAME = "limit.txt"'
    edit(project / "tiny/experiment.py", "from ..shared import words", reading)
    reconcile(project)
    before = snapshot(project / "evidence")
    assert list(snapshot(project / "evidence/sources")) == [
        "shared/words.py",
        "tiny.files.json",
        "tiny/README.md",
        "tiny/experiment.py",
        "tiny/limit.txt",
        "tiny/limits.py",
        "tiny/polynomial.wgsl",
    ]
    for folder in ("tiny", "shared"):
        shutil.rmtree(project / folder)
    expect(cli(project, "verify", "evidence"), 2, "not judged again")
    expect(cli(project / "evidence", "verify", ".", "--source", "sources"), 0, "3 summaries")
    assert snapshot(project / "evidence") == before


def test_nothing_private_gets_in(project, tmp_path):
    (tmp_path / "diary.txt").write_text("SECRET")
    (project / "minutes.txt").write_text("SECRET")
    files = {"prod_env": "SECRET", "notes_txt": f"SECRET is in {tmp_path}/diary.txt", "ok_txt": ""}
    write_experiment(project / "tiny", **files)
    write_experiment(project / "tiny/.cache", token_txt="SECRET")
    (project / "tiny/.token").write_text("SECRET")
    (project / "tiny/mesh.bin").write_bytes(bytes(5 << 20))
    links = {"out": tmp_path / "diary.txt", "up": "../minutes.txt", "a": ".token", "b": "prod.env"}
    for name, target in links.items():
        (project / "tiny" / f"{name}.txt").symlink_to(target)
    named = ["prod.env", "notes.txt", "ok.txt", "mesh.bin", *(f"{name}.txt" for name in links)]
    edit(project / "tiny/experiment.py", "import numpy", f"# {named}\nimport numpy")
    (project / "README.md").write_text("# SECRET")
    (project / ".gitignore").write_text("*.env\n/README.md\n")
    expect(call("git", "init", "--quiet", cwd=project), 0)
    reconcile(project)
    evidence = project / "evidence"
    texts = b"".join((evidence / name).read_bytes() for name in snapshot(evidence))
    for private in (b"SECRET", b"tiny/prod.env", bytes(tmp_path)):
        assert private not in texts
    page = (evidence / "report/tiny.html").read_text()
    assert "notes.txt</code> is left out because it names an absolute path" in page
    assert "mesh.bin</code> is left out because it has more than 4 MiB" in page

    assert (evidence / "sources/tiny/ok.txt").exists()
    edit(project / ".gitignore", "*.env", "*.env\nok.txt")
    reconcile(project)
    assert not (evidence / "sources/tiny/ok.txt").exists()


def test_a_shared_file_that_changed_is_not_shown_for_an_experiment_that_did_not_run_it(project):
    share_a_module(project)
    reconcile(project)
    evidence = project / "evidence"
    with editing(evidence) as draft:
        other = draft.sources["tiny/README.md"]
        draft.sources["shared/words.py"] = other
    listed = source_list(evidence, read_sums(evidence), "tiny")
    assert listed.withheld == {"shared/words.py": "it has changed since"}
    assert 'href="sources/shared' not in (evidence / "report/tiny.html").read_text()


@pytest.mark.parametrize("quotes_it", [False, True])
def test_the_line_that_a_failure_names_is_shown_once(project, quotes_it):
    line = (project / "tiny/polynomial.wgsl").read_text().splitlines()[24].strip()
    detail = f"The line: {line}" if quotes_it else ""
    failure = f'ge.Check("polynomial.wgsl:25", False, 1, 0, "", detail={detail!r})'
    edit(project / "tiny/experiment.py", "    error = ", f"    yield {failure}\n    error = ")
    reconcile(project)
    failures = Markup((project / "evidence/index.html").read_text().split('class="failures"')[1])
    assert failures.split("</ul>")[0].striptags().count(line) == 1


def test_an_outdated_failure_links_to_no_line(project):
    judge = project / "tiny/experiment.py"
    edit(judge, "    error = ", '    yield ge.at_most("never", 1, 0, "")\n    error = ')
    reconcile(project)
    pages = [project / "evidence" / name for name in ("index.html", "report/tiny.html")]
    assert all("experiment.py.html#L" in page.read_text() for page in pages)
    edit(project / "tiny/polynomial.wgsl", "override", "// Moved down.\noverride")
    reconcile(project)
    for page in pages:
        assert "failed before it was outdated" in page.read_text()
        assert "#L" not in page.read_text()


def test_damage_is_mended_a_forgery_is_found_and_a_strange_file_is_kept(project):
    evidence = project / "evidence"
    before, copy = snapshot(evidence), evidence / "sources/tiny/polynomial.wgsl"
    sha256 = before["sources/tiny/polynomial.wgsl"]
    edit(copy, "1.0", "2.0")
    (evidence / "report/tiny.html").write_text("<<<<<<< a conflict")
    reconcile(project)
    assert snapshot(evidence) == before

    edit(copy, "1.0", "2.0")
    edit(evidence / "sources/tiny.files.json", sha256, snapshot(copy.parent)[copy.name])
    rehash(evidence)
    found = ("polynomial.wgsl: is not the file that ran", "polynomial.wgsl.html: does not show")
    expect(cli(project, "verify", "evidence", "--source", "."), 1, *found)

    for folder in ("sources", "report"):
        (evidence / folder / "mine.html").write_text("mine")
        with pytest.raises(SetupError, match=f"{folder}/mine.html was not written"):
            reconcile(project)
        (evidence / folder / "mine.html").unlink()


def test_files_that_only_the_other_side_of_a_merge_lists_are_no_strangers(project):
    evidence = project / "evidence"
    ours = (evidence / "SHA256SUMS").read_text().splitlines(keepends=True)
    before = snapshot(evidence)
    kept = (line for line in ours if "polynomial.wgsl" not in line)
    (evidence / "SHA256SUMS").write_text("".join(kept))
    reconcile(project)
    assert snapshot(evidence) == before


def test_only_what_changed_is_drawn_again(project):
    def inodes():
        pages = (project / "evidence/report").rglob("*.html")
        return {page.name: page.stat().st_ino for page in pages}

    reconcile(project)
    before = inodes()
    edit(project / "tiny/README.md", "Does Horner", "Will Horner")
    reconcile(project)
    redrawn = {name for name, inode in inodes().items() if inode != before[name]}
    assert redrawn == {"tiny.html", "tiny.timings.html"}
