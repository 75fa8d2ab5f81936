"""Builds an experiment's reference and page for the evidence, in view of those that are stored.

Floats differ in their last bits between CPUs. So where the same code and data give the stored
result again, to rounding, the stored bits are kept, and the runs that were made on them stay true.
"""

import hashlib
import shutil
import zlib
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from .. import api as ge
from ..api.walkthrough import VIEWPORT
from ..errors import SetupError
from ..experiment.build import Build, build
from ..experiment.folder import ExperimentFolder, without_line_ends
from ..experiment.inputs import UNSEEN, Inputs, inputs_hash, may_have_changed_unseen, publishable
from ..experiment.loader import load_experiment
from ..experiment.reference import compute_reference
from ..experiment.site import site_folder
from ..experiment.slicing import program_code, reference_code
from ..experiment.tracing import following
from ..experiment.watchdog import watchdog
from ..pipeline.code_hashes import code_hash
from ..program.files import DATA, PROGRAM, read_program
from .arrays import read_arrays, write_arrays
from .documents import write_json
from .hashes import digest, file_hash
from .identity import Identity, StoredReference
from .layout import ARRAYS, IDENTITY
from .rounding import first_difference, programs_agree


class Built(NamedTuple):
    identity: Identity
    inputs: Inputs
    takes_times: bool


def build_reference(
    folder: ExperimentFolder,
    scale: ge.Scale,
    output: Path,
    stored: StoredReference | None,
    deadline: float,
) -> Built:
    """Writes `arrays.npz`, `identity.json` and `page/`."""
    return _Builder(folder, scale, stored, deadline).build(output)


def rebuild_page(
    folder: ExperimentFolder,
    scale: ge.Scale,
    output: Path,
    stored: StoredReference,
    deadline: float,
) -> bool:
    """The same after an edit that shapes no result, without computing the reference again."""
    if not stored.identity or not stored.is_from(folder):
        return False
    reference = ge.Reference(read_arrays(stored.arrays), scale)
    with following(folder), watchdog(folder, "the plan", deadline):
        built = build(load_experiment(folder), reference)
        if program_digest(built) != stored.identity.program:
            return False
    built = _with_stored_bits(built, stored) or built
    shutil.copyfile(stored.arrays, output / ARRAYS)
    _write(
        built,
        msgspec.structs.replace(
            stored.identity, files=folder.everything, library=code_hash("program"), loaded=[]
        ),
        output,
    )
    return True


def reference_today(
    folder: ExperimentFolder,
    scale: ge.Scale,
    stored: StoredReference,
    scratch: Path,
    deadline: float,
) -> StoredReference | None:
    """The stored reference with today's program, or None if today's reference is another."""
    if stored.is_from(folder):
        return stored
    if not stored.identity:
        return None
    build_reference(folder, scale, scratch, stored, deadline)
    today = StoredReference.at(scratch, scratch / "page")
    return today if today and today.arrays_hash == stored.arrays_hash else None


def program_digest(built: Build) -> str:
    if built.program:
        return built.program.digest
    walkthrough = built.walkthrough
    assert walkthrough
    files = {
        n: hashlib.sha256(without_line_ends(data)).hexdigest()
        for n, data in built.public_page.items()
    }
    fails_on = sorted((walkthrough.fails_on or {}).items())
    parts: list[object] = [list(walkthrough.steps), walkthrough.entry]
    parts += [fails_on, sorted(files.items())]
    # Left out when unused, so that stored runs of such walkthroughs stay current.
    if walkthrough.expected_errors or walkthrough.cdn:
        parts += [sorted(walkthrough.expected_errors), sorted((walkthrough.cdn or {}).items())]
    if walkthrough.viewport != VIEWPORT or walkthrough.visits_twice:
        parts += [list(walkthrough.viewport), walkthrough.visits_twice, walkthrough.timed]
    return digest(*parts)


class _Builder:
    def __init__(
        self,
        folder: ExperimentFolder,
        scale: ge.Scale,
        stored: StoredReference | None,
        deadline: float,
    ) -> None:
        self._folder, self._scale, self._deadline = folder, scale, deadline
        self._stored, self._before = stored, stored.identity if stored else None

    def build(self, output: Path) -> Built:
        folder, stored, before = self._folder, self._stored, self._before
        code, code_of_reference = program_code(folder), reference_code(folder)
        with following(folder) as trace, self._watchdog():
            experiment = load_experiment(folder)
            fresh = compute_reference(experiment, self._scale)
            trace.note_packages(code_of_reference.packages)
            reference_recipe = inputs_hash(code_of_reference.hash, trace.inputs)
            kept = self._stored_arrays(fresh, reference_recipe, trace.inputs)
            built = build(experiment, fresh if kept is None else kept)
            program = program_digest(built)
            trace.note_packages(code.packages)
            site = ""
            if built.walkthrough:
                site = folder.relative(site_folder(folder, built.walkthrough))
                trace.note(f"site:{site}")
        inputs = trace.inputs
        recipe = inputs_hash(code.hash, inputs)
        same_recipe = before is not None and before.recipe == recipe
        same_library = before is not None and before.library == code_hash("program")
        if stored and same_recipe and kept is not None and UNSEEN not in inputs:
            built = _with_stored_bits(built, stored) or built
        as_stored = kept is not None and before and before.program == program_digest(built)
        if not as_stored:
            self._repeat(fresh, built.reference, program, reference_is_known=kept is not None)
        if before and kept is None and before.reference_recipe == reference_recipe:
            self._require_a_cause("reference", inputs)
        # A later library may compile the same plan into other calls, and that outdates nothing.
        recompiled = kept is not None and not same_library and UNSEEN not in inputs
        if before and same_recipe and not as_stored and not recompiled:
            self._require_a_cause("plan", inputs)

        if stored and kept is not None:
            shutil.copyfile(stored.arrays, output / ARRAYS)
        else:
            write_arrays(output / ARRAYS, fresh)
        identity = Identity(
            program=program_digest(built),
            arrays=file_hash(output / ARRAYS),
            recipe=recipe,
            reference_recipe=reference_recipe,
            sources=recipe,
            code=code.hash,
            reads=publishable(inputs),
            site=site,
            files=folder.everything,
            library=code_hash("program"),
            numpy=before.numpy if before and kept is not None else np.__version__,
        )
        if before and same_recipe and (as_stored or recompiled):
            identity.sources = before.sources
        elif same_recipe or UNSEEN in inputs:
            identity.sources = digest(recipe, identity.arrays, identity.program)
        _write(built, identity, output)
        return Built(identity, inputs, built.takes_times)

    def _stored_arrays(
        self, fresh: ge.Reference, recipe: str, inputs: Inputs
    ) -> ge.Reference | None:
        """The stored arrays, if they are the fresh ones or may stand for them."""
        if not (stored := self._stored):
            return None
        if self._before:
            same_code = self._before.reference_recipe == recipe and UNSEEN not in inputs
        else:
            same_code = stored.is_from(self._folder)
        with suppress(SetupError):
            arrays = read_arrays(stored.arrays)
            if first_difference(fresh, arrays, exact=not same_code) is None:
                return ge.Reference(arrays, self._scale)
        return None

    def _repeat(
        self, first: ge.Reference, used: ge.Reference, program: str, *, reference_is_known: bool
    ) -> None:
        """A result that nothing stored confirms is computed a second time, in a fresh import."""
        folder = self._folder
        if reference_is_known:
            # A plan that uses what `reference` left in its module needs that to run first.
            with following(folder), self._watchdog(), suppress(SetupError):
                if program_digest(build(load_experiment(folder), used)) == program:
                    return
        with following(folder), self._watchdog():
            experiment = load_experiment(folder)
            second = compute_reference(experiment, self._scale)
            if (name := first_difference(first, second, exact=True)) is not None:
                raise _not_repeatable(
                    folder, "reference", f"{name!r} differs from one run to the next"
                )
            if program_digest(build(experiment, used)) != program:
                raise _not_repeatable(folder, "plan", "it differs from one run to the next")

    def _require_a_cause(self, what: str, inputs: Inputs) -> None:
        """The same recipe gave another result, which only something outside it can explain."""
        before = self._before
        assert before
        changed = before.files != self._folder.everything or before.numpy != np.__version__
        if not changed and not may_have_changed_unseen(inputs):
            cause = (
                "the same code and data now give another result than the evidence holds, by more "
                "than rounding. The runs that were made on it have been kept"
            )
            raise _not_repeatable(self._folder, what, cause)

    def _watchdog(self) -> AbstractContextManager[None]:
        return watchdog(self._folder, "the reference or the plan", self._deadline)


def _not_repeatable(folder: ExperimentFolder, what: str, cause: str) -> SetupError:
    return SetupError(
        f"{folder.name}: the {what} is not repeatable: {cause}. Seed every random generator, and "
        "take nothing from the clock or the machine."
    )


def _with_stored_bits(built: Build, stored: StoredReference) -> Build | None:
    """The build with the stored program's inputs, if its own differ by rounding alone."""
    if not (fresh := built.program) or not stored.identity:
        return None
    try:
        old = read_program({name: stored.page[name].read_bytes() for name in (PROGRAM, DATA)})
    except (KeyError, OSError, zlib.error, msgspec.DecodeError):
        return None
    if fresh.data == old.data and fresh.digest == stored.identity.program:
        return built
    if old.digest != stored.identity.program or not programs_agree(fresh, old):
        return None
    # The fresh one has today's line numbers.
    renumbered = msgspec.structs.replace(fresh, data=old.data)
    return replace(built, program=renumbered if renumbered.digest == old.digest else old)


def _write(built: Build, identity: Identity, output: Path) -> None:
    if built.program:
        built.program.sources = identity.sources
    for name, content in built.public_page.items():
        (output / "page" / name).parent.mkdir(parents=True, exist_ok=True)
        (output / "page" / name).write_bytes(content)
    write_json(output / IDENTITY, identity)
