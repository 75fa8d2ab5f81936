"""Imported files come from strangers."""

import io
import json
import shutil
import tarfile
import tempfile
import tracemalloc
import zipfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpu_evidence.errors import SetupError
from gpu_evidence.evidence.arrays import read_arrays
from gpu_evidence.evidence.download import parse_download
from gpu_evidence.evidence.hashes import parse_sums
from gpu_evidence.evidence.unpacking import unpack_runs
from gpu_evidence.judge.saved import read_run
from support import cli, expect, failed_checks, read, run_folder, snapshot


def as_download(run, **changes):
    arrays = read_arrays(run / "arrays.npz")
    listed = [{"name": n, "dtype": a.dtype.name, "shape": a.shape} for n, a in arrays.items()]
    header = json.dumps({"record": read(run / "record.json") | changes, "arrays": listed}).encode()
    return b"".join(
        [b"GPUR", len(header).to_bytes(4, "little"), header, *map(bytes, arrays.values())]
    )


def imported(project, path, *options):
    return cli(project, "import", path, "--source", ".", *options)


@pytest.mark.parametrize("kind", ["folder", "zip", "gztar"])
def test_evidence_is_rebuilt_from_another_machines_raw_runs(project, kind):
    before = snapshot(project / "evidence")
    theirs = shutil.move(project / "evidence", project / "theirs")
    path = theirs if kind == "folder" else shutil.make_archive(theirs, kind, project, "theirs")
    expect(imported(project, path), 0, "chrome-swiftshader")
    assert snapshot(project / "evidence") == before


def test_nothing_is_overwritten_unasked(project):
    (project / "r").write_bytes(as_download(run_folder(project), time="later"))
    before, run = snapshot(project / "evidence"), run_folder(project)
    expect(imported(project, "evidence"), 0, "there already")
    expect(imported(project, "r"), 2, "holds another run", "--replace")
    assert snapshot(project / "evidence") == before
    expect(imported(project, "r", "--label", "laptop"), 0, f"{run.parent.name}-laptop")
    assert read(run / "record.json")["time"] != "later"
    expect(imported(project, "r", "--replace"), 0)
    assert read(run / "record.json")["time"] == "later"


def test_a_hidden_tab_fails_and_old_sources_are_outdated(project):
    run = run_folder(project, "chrome")
    (project / "old").write_bytes(as_download(run, sources="0" * 64, program="0" * 64, label="old"))
    (project / "hidden").write_bytes(as_download(run, hidden=True, label="hidden"))
    expect(imported(project, "old"), 0, "outdated")
    expect(imported(project, "hidden"), 1)
    summary = read(project / "evidence/runs/chrome-swiftshader-hidden/tiny/summary.json")
    assert list(failed_checks(summary)) == ["page stayed visible"]


def test_a_strangers_text_stays_text_everywhere(project):
    text = "../../<script>alert(1)</script> | [x](y) \x1b[2J & ]]>"
    cases = read(run_folder(project) / "record.json")["cases"]
    cases[0]["errors"] = [{"kind": text, "message": text}]
    changes = {"adapter": {"name": text, "software": False}, "label": text, "cases": cases}
    (project / "r").write_bytes(as_download(run_folder(project), **changes))
    assert "\x1b" not in expect(imported(project, "r"), 1, "wgpu-script-alert-1-script")
    assert "<script" not in (project / "evidence/index.html").read_text()
    markdown = expect(cli(project, "verdicts", "--format", "markdown"), 1)
    assert r"\<script\>alert(1)\</script\> \| \[x\](y)" in markdown
    junit = ElementTree.fromstring(expect(cli(project, "verdicts", "--format", "junit"), 1))
    assert "<script>alert(1)</script>" in junit.find(".//failure").get("message")


def tar_of(path, entry, data=b""):
    with tarfile.open(path, "w:gz", format=tarfile.PAX_FORMAT) as archive:
        archive.addfile(entry, io.BytesIO(data))


def escaping(path):
    tar_of(path, tarfile.TarInfo("../record.json"))


def linking(path):
    entry = tarfile.TarInfo("run/record.json")
    entry.type, entry.linkname = tarfile.SYMTYPE, "../elsewhere"
    tar_of(path, entry)


def long_header(path):
    entry = tarfile.TarInfo("a")
    entry.pax_headers = {"comment": "a" * (3 << 20)}
    tar_of(path, entry)


def nested(path):
    tar_of(path, tarfile.TarInfo("a/" * 30 + "record.json"))


def bomb(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("run/arrays.npz", b"")
        archive.filelist[0].file_size = 1 << 30


def deep_json(path):
    header = b'{"junk":' + b"[" * 100_000
    path.write_bytes(b"GPUR" + len(header).to_bytes(4, "little") + header)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (escaping, "leaves its folder"),
        (linking, "not a plain file"),
        (long_header, "header is too large"),
        (nested, "over the limits"),
        (bomb, "over the limits"),
        (deep_json, "nested too deeply"),
        (lambda path: path.write_text("hello"), "cannot be read as"),
    ],
)
def test_hostile_files_are_refused_in_little_memory(tmp_path, make, words):
    make(tmp_path / "file")
    (tmp_path / "scratch").mkdir()
    tracemalloc.start()
    with pytest.raises(SetupError, match=words):
        unpack_runs(tmp_path / "file", tmp_path / "scratch")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 << 20
    assert {path.name for path in tmp_path.iterdir()} == {"file", "scratch"}


def test_pickles_and_lying_shapes_are_refused(tmp_path):
    np.savez(tmp_path / "pickle.npz", a=np.array([{}], object))
    with pytest.raises(SetupError, match="not numbers"):
        read_arrays(tmp_path / "pickle.npz")
    with (
        zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive,
        archive.open("a.npy", "w") as member,
    ):
        header = {"descr": "<f8", "fortran_order": False, "shape": (1 << 40,)}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(SetupError, match="do not make an array"):
        read_arrays(tmp_path / "huge.npz")


def test_a_damaged_source_is_not_imported(project):
    shutil.move(project / "evidence", project / "theirs")
    next(project.glob("theirs/runs/*/tiny/record.json")).write_text("{}")
    expect(imported(project, "theirs"), 2, "does not match SHA256SUMS")


MUTATIONS = st.lists(st.tuples(st.floats(0, 0.9999), st.binary(max_size=3)), min_size=1, max_size=3)


def mutated(data, mutations, within):
    for share, new in mutations:
        at = int(share * min(within, len(data)))
        data = data[:at] + new + data[at + 1 :]
    return data


@given(MUTATIONS, st.sampled_from(["download", "zip", "tar", "gztar"]))
def test_fuzzed_files_give_whole_runs_or_a_message(green_project, mutations, kind):
    run = run_folder(green_project)
    with tempfile.TemporaryDirectory() as name, suppress(SetupError):
        scratch = Path(name)
        if kind == "download":
            data = mutated(as_download(run), mutations, within=2000)
        else:
            archive = Path(shutil.make_archive(scratch / "archive", kind, run)).read_bytes()
            data = mutated(archive, mutations, within=len(archive))
        (scratch / "file").write_bytes(data)
        for folder in unpack_runs(scratch / "file", scratch):
            assert "/" not in read_run(folder).record.target


@given(st.binary(max_size=64))
def test_fuzzed_downloads_are_refused(data):
    with pytest.raises(SetupError):
        parse_download(b"GPUR" + data, "fuzz")


@given(st.text("a./\\: \n", max_size=12))
def test_listed_paths_never_leave_the_folder(name):
    with suppress(SetupError):
        (listed,) = parse_sums(f"{'0' * 64}  {name}", "fuzz")
        assert Path("/evidence", listed).resolve().is_relative_to("/evidence")
