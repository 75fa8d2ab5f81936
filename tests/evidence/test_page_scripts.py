import pytest

from gpu_evidence.errors import SetupError
from gpu_evidence.evidence.admission import put_reference
from gpu_evidence.evidence.draft import editing, hashed_files
from gpu_evidence.evidence.importing import remove_runs
from gpu_evidence.evidence.merging import finish_merge
from gpu_evidence.evidence.page_scripts import scripts_of
from gpu_evidence.experiment.folder import ExperimentFolder
from support import commit, edit, expect, git, run_here, snapshot


def scripts_in(project):
    return set(project.glob("evidence/pages/scripts.*"))


def publish_with_player(project, scale, player):
    (build,) = (page.parent for page in project.glob(".gpu-evidence/quick/tiny/*/reference/page"))
    (build / "page/player/player.js").write_text(player)
    with editing(project / "evidence") as draft:
        put_reference(draft, ExperimentFolder(project / "tiny"), scale, hashed_files(build))


def test_pages_share_their_scripts_and_each_keeps_its_own_until_it_is_built_again(project):
    evidence, first = project / "evidence", scripts_in(project)
    assert not list(evidence.glob("pages/tiny/*/*.js"))
    publish_with_player(project, "full", "// newer")
    (newer,) = scripts_in(project) - first
    assert {evidence / scripts_of(evidence / "pages/tiny/index.html")} == first
    assert first < scripts_in(project)
    assert (
        f'"../../{newer.name}/ui/main.js"' in (evidence / "pages/tiny/full/index.html").read_text()
    )
    publish_with_player(project, "quick", "// newer")
    assert scripts_in(project) == {newer}


def test_a_merge_brings_back_the_scripts_that_only_the_other_sides_page_needs(project):
    (first,) = scripts_in(project)
    expect(git(project, "init", "--quiet", "--initial-branch", "main"), 0)
    commit(project)
    players = {"full": (first / "player/player.js").read_text(), "quick": "// newer"}
    for scale, player in players.items():
        expect(git(project, "checkout", "--quiet", "-b", scale, "main"), 0)
        publish_with_player(project, scale, player)
        commit(project)
    expect(git(project, "merge", "full"), 1, "CONFLICT")
    assert not first.exists()
    with editing(project / "evidence") as draft:
        finish_merge(draft)
    assert (first / "player/player.js").read_text() == players["full"]
    assert len(scripts_in(project)) == 2


def test_a_damaged_script_gets_no_new_hash_and_a_run_mends_it(project):
    before = snapshot(project / "evidence")
    (scripts,) = scripts_in(project)
    edit(scripts / "player/player.js", "any program", "any prograM")
    target = next(project.glob("evidence/runs/wgpu-*")).name
    with pytest.raises(SetupError, match=r"player\.js is changed.*run the experiments"):
        remove_runs(project / "evidence", target, None)
    expect(run_here(project, backends="chrome,wgpu"), 0)
    assert snapshot(project / "evidence") == before
