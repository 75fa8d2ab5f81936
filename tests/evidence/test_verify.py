import pytest

from gpu_evidence.evidence.arrays import read_arrays, write_arrays
from gpu_evidence.evidence.hashes import file_hash, read_sums, write_sums
from support import cli, edit, expect, rehash, rewrite, run_folder, run_here, snapshot


def verify(project, *options):
    return cli(project, "verify", "evidence", "--source", ".", *options)


def test_verify_needs_the_matching_judge_or_says_so(green_project):
    expect(verify(green_project), 0, "3 summaries judged again")
    expect(cli(green_project, "verify", "evidence"), 2, "hashes hold, not judged again")
    expect(cli(green_project, "verify", "evidence", "--hashes-only"), 0)
    expect(cli(green_project, "verify", "tiny"), 2, "not an evidence folder")


def test_changed_missing_and_extra_files_are_named(project):
    (player,) = project.glob("evidence/pages/scripts.*/player/player.js")
    edit(player, "any program", "any prograM")
    (project / "evidence/reference/tiny/arrays.npz").unlink()
    (project / "evidence/runs/.stray").touch()
    named = ("player.js: changed", "reference/tiny/arrays.npz: missing", "runs/.stray: extra")
    expect(verify(project, "--hashes-only"), 1, *named)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda summary: summary.update(verdict="fail"), "verdict is stored as 'fail'"),
        (lambda summary: summary.update(verdict="outdated"), "is marked outdated"),
        (lambda summary: summary["checks"].pop(), "is stored as None"),
        (lambda summary: summary["figures"].update(horner_error=0.0), "figures/horner_error"),
        (
            lambda summary: summary["timings"][0].update(ratio=0.001),
            "timings/polynomial/speed/ratio",
        ),
    ],
)
def test_an_edited_summary_fails_though_its_hashes_were_redone(project, change, words):
    rewrite(run_folder(project) / "summary.json", change)
    rehash(project / "evidence")
    expect(verify(project), 1, words)


def test_an_edited_readback_fails_though_every_hash_was_redone(project):
    run = run_folder(project)
    arrays = read_arrays(run / "arrays.npz")
    name = "polynomial/speed/horner/y"
    write_arrays(run / "arrays.npz", arrays | {name: arrays[name] * 1.001})
    rehash(project / "evidence")
    expect(verify(project), 1, "is not the file that its record names")
    rewrite(run / "record.json", lambda r: r.update(arrays_sha256=file_hash(run / "arrays.npz")))
    rewrite(
        run / "summary.json", lambda s: s["inputs"].update(record=file_hash(run / "record.json"))
    )
    rehash(project / "evidence")
    expect(verify(project), 1, "judged as 'fail'")


def test_an_edited_report_and_a_renamed_target_fail(project):
    edit(project / "evidence/index.html", "all 2 runs pass", "all 3 runs pass")
    run_folder(project).parent.rename(project / "evidence/runs/wgpu-nvidia-h100")
    rehash(project / "evidence")
    expect(verify(project), 1, "index.html: does not show", "the record was made on wgpu-")


def test_publishing_blesses_no_damage_and_remove_clears_it(project):
    (run_folder(project, "chrome") / "arrays.npz").write_text("rot")
    before = snapshot(project / "evidence")
    expect(run_here(project), 1, "chrome-swiftshader/tiny/arrays.npz is changed")
    assert snapshot(project / "evidence") == before
    expect(cli(project, "remove", "chrome-swiftshadr"), 2, "Did you mean 'chrome-swiftshader'")
    expect(cli(project, "remove", "chrome-swiftshader"), 0)
    expect(verify(project), 0, "2 summaries")


def test_publishing_touches_nothing_when_it_finds_a_strange_file(project):
    (run_folder(project) / "notes.txt").write_text("mine")
    before = snapshot(project / "evidence")
    expect(run_here(project), 1, "notes.txt was not written by gpu-evidence")
    assert snapshot(project / "evidence") == before


def test_publishing_mends_its_own_run_but_not_from_a_damaged_build(project):
    before = snapshot(project / "evidence")
    (run_folder(project) / "summary.json").write_text("{}")
    expect(run_here(project), 0)
    assert snapshot(project / "evidence") == before
    (run_folder(project) / "arrays.npz").unlink()
    next(project.glob(".gpu-evidence/quick/tiny/*/wgpu-*/arrays.npz")).write_text("rot")
    expect(run_here(project), 1, "changed after it was written")


def test_an_experiment_can_be_removed_whole(project):
    expect(cli(project, "remove"), 2, "name a target")
    expect(cli(project, "remove", "--experiment", "tiny"), 0, "Removed pages/tiny")
    assert list(snapshot(project / "evidence")) == ["SHA256SUMS", "index.html"]


def test_a_run_never_replaces_that_of_another_gpu_with_the_same_name(project):
    (built,) = project.glob(".gpu-evidence/quick/tiny/*/chrome-*")
    adapter = {"name": "nvidia", "software": False, "details": {"model": "RTX 3060"}}
    for model, code in (("RTX 3060", 0), ("RTX 3090", 1)):
        adapter["details"]["model"] = model
        rewrite(built / "record.json", lambda record: record.update(adapter=adapter))
        write_sums(built, {name: file_hash(built / name) for name in read_sums(built)})
        output = expect(run_here(project, "--forcerun", "judge", backends="chrome"), code)
    assert "was measured on RTX 3060, and this is RTX 3090" in output
