"""Makes a whole folder of what a git merge of two evidence folders left behind."""

import subprocess
from contextlib import suppress
from pathlib import Path

from ..errors import SetupError
from .admission import outdate
from .currency import Head
from .documents import read_json
from .draft import Draft, Files, hashed_files
from .hashes import SUMS, parse_sums
from .layout import ARRAYS, RAW, RECORD, SUMMARY, run_unit, unit_of
from .page_scripts import is_scripts_unit
from .record import Record
from .summary import Summary

_THEIR_HEADS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")


def finish_merge(draft: Draft) -> dict[str, Files]:
    """Returns their side of each run that both sides made anew. The draft gets ours."""
    if not draft.damage:
        return {}
    damaged = {unit for name in draft.damage if (unit := unit_of(name))}
    heads = (head for head in _THEIR_HEADS if _git(draft.evidence, "rev-parse", "--verify", head))
    if not (their_head := next(heads, None)):
        # The conflict was settled by taking one side's list of hashes.
        for unit in damaged - draft.units.keys():
            if files := _unlisted_run(draft.evidence, unit):
                draft.accept(unit, files)
                # No hash covers its summary, so it has to be judged again.
                head, summary = read_json(files[SUMMARY].path, Head), draft.summary(unit)
                outdate(draft, unit, head, summary.failures() or summary.failed_before)
        return {}
    ours, theirs = _Side(draft, "HEAD"), _Side(draft, their_head)
    rivals = {}
    for unit in sorted(damaged | draft.units.keys()):
        if ours.sums(unit) == theirs.sums(unit):
            continue
        sides = [files for side in (ours, theirs) if (files := side.files(unit))]
        if unit.startswith("reference/"):
            draft.other_references |= {
                f[ARRAYS].sha256: f[ARRAYS].path for f in sides if ARRAYS in f
            }
        held = {name: file.sha256 for name, file in draft.whole(unit).items()}
        # Git merges a unit file by file, which can leave a mixture of the two sides.
        if sides and (unit in damaged or held not in (ours.sums(unit), theirs.sums(unit))):
            draft.accept(unit, sides[0], replacing=[*ours.sums(unit), *theirs.sums(unit)])
            if unit.startswith("runs/") and len(sides) == 2:
                rivals[unit] = sides[1]
    # One side may have dropped the scripts that a new page of the other needs.
    for side in (ours, theirs):
        for unit in filter(is_scripts_unit, side.units):
            if not draft.whole(unit) and (files := side.files(unit)):
                draft.accept(unit, files)
    return rivals


class _Side:
    """The evidence as one commit has it."""

    def __init__(self, draft: Draft, revision: str) -> None:
        self._draft, self._revision = draft, revision
        self.units: dict[str, dict[str, str]] = {}
        with suppress(SetupError):
            for name, sha256 in parse_sums(self._read(SUMS).decode(errors="replace"), SUMS).items():
                if unit := unit_of(name):
                    self.units.setdefault(unit, {})[name.removeprefix(f"{unit}/")] = sha256

    def sums(self, unit: str) -> dict[str, str]:
        return self.units.get(unit, {})

    def files(self, unit: str) -> Files:
        """None unless all of them match their hashes."""
        folder = self._draft.new_folder()
        for name in self.sums(unit):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(self._read(f"{unit}/{name}"))
        files = hashed_files(folder)
        return files if {n: file.sha256 for n, file in files.items()} == self.sums(unit) else {}

    def _read(self, name: str) -> bytes:
        return _git(self._draft.evidence, "cat-file", "blob", f"{self._revision}:./{name}")


def _unlisted_run(evidence: Path, unit: str) -> Files:
    """Its files, if its summary vouches for its record, and its record for its arrays."""
    with suppress(SetupError, OSError, KeyError):
        files = hashed_files(evidence / unit)
        record = read_json(files[RECORD].path, Record)
        summary = read_json(files[SUMMARY].path, Summary)
        vouched = summary.inputs["record"], record.arrays_sha256
        in_place = unit == run_unit(record.target, record.experiment)
        if in_place and vouched == (files[RECORD].sha256, files[ARRAYS].sha256):
            known = {*RAW, SUMMARY, *(picture.file for picture in summary.pictures)}
            return {name: file for name, file in files.items() if name in known}
    return {}


def _git(folder: Path, *arguments: str) -> bytes:
    """Empty if git is missing or refuses."""
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, check=True
        ).stdout
    return b""
