"""Whether a stored run still speaks for its experiment as that is today."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from ..experiment.folder import ExperimentFolder, content_hash
from ..experiment.inputs import data_inputs, hash_today, state_of
from ..experiment.site_listing import SITE, list_site
from ..experiment.slicing import study_code
from .documents import read_json
from .format1 import format1_hashes
from .hashes import digest, file_hash
from .identity import StoredReference, site_of
from .layout import OWN_REFERENCE, RECORD, SUMMARY
from .record import Record, Scale
from .summary import Verdict


class Head(Struct):
    """The start of a summary. An outdated run's says what it was last found to speak for."""

    verdict: Verdict
    sources: str
    scale: Scale
    inputs: dict[str, str] = field(default_factory=dict)


class Standing(NamedTuple):
    """What a current run speaks for, and the reference that it has to be judged against."""

    sources: str
    program: str
    arrays: Path
    arrays_hash: str


def standing(
    folder: ExperimentFolder,
    today: StoredReference,
    run: Mapping[str, Path],
    other_references: Mapping[str, Path] = {},
) -> Standing | None:
    """None if the run is outdated."""
    record, head = read_json(run[RECORD], Record), read_json(run[SUMMARY], Head)
    names = Standing(*names_today(folder, today, record), today.arrays, today.arrays_hash)
    is_study, counted_for = bool(record.made_by.study), head.inputs.get("program")
    ran_on = head.inputs.get("reference")
    if not record.program and head.sources == record.sources:
        # Format 1, not migrated yet. Its records from pages name no reference.
        if record.sources not in format1_hashes(folder):
            return None
        ran_on = ran_on or today.arrays_hash
    elif is_study:
        if counted_for != names.program:
            return None
        if head.sources != names.sources and ran_on != today.arrays_hash:
            return None
    elif names.program == record.program:
        return names
    elif names.program == counted_for:
        if OWN_REFERENCE not in run:
            return names
    elif head.sources != names.sources:
        return None
    if ran_on == today.arrays_hash:
        return names
    own = run.get(OWN_REFERENCE) or other_references.get(ran_on or "")
    if own and ran_on and file_hash(own) == ran_on and _agree(own, today.arrays):
        return names._replace(arrays=own, arrays_hash=ran_on)
    return None


def names_today(
    folder: ExperimentFolder, today: StoredReference, record: Record
) -> tuple[str, str]:
    """The `sources` and the `program` that such a run would have if it were made now."""
    if not today.identity:
        return today.sources, ""
    if today.identity.site and not record.made_by.study:
        loaded = _loaded_today(folder, today, record)
        if loaded:
            return digest(today.sources, loaded), digest(today.identity.program, loaded)
    if not (study := record.made_by.study):
        return today.sources, today.identity.program
    reads = data_inputs(folder) if _is_format1(record) else record.reads
    code = study_code(folder, study)
    return today.identity.reference_recipe, hash_today(code.hash, reads, folder)


def _loaded_today(folder: ExperimentFolder, today: StoredReference, record: Record) -> list[str]:
    """The states of the private files that the run of an existing page loaded."""
    assert today.identity
    prefix, reads = f"file:{today.identity.site}/", record.reads
    if _is_format1(record):
        reads = [
            prefix + name for name in sorted(list_site(site_of(today.identity, folder)).private)
        ]
    states = []
    for read in reads:
        # A clone lacks what git ignores, and has only the published copy.
        copy = today.page.get(f"{SITE}/{read.removeprefix(prefix)}")
        states.append(state_of(read, folder) or (content_hash(copy) if copy else ""))
    return states


def _is_format1(record: Record) -> bool:
    """Those records do not say what was read."""
    return bool(record.sources) and not record.program


def _agree(first: Path, second: Path) -> bool:
    from .arrays import read_arrays
    from .rounding import first_difference

    return first_difference(read_arrays(first), read_arrays(second)) is None
