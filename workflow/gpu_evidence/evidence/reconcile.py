"""Brings what a draft carries over in line with today's experiments and judges."""

from collections.abc import Collection, Mapping

from ..errors import SetupError
from ..experiment.folder import ExperimentFolder
from ..pipeline.code_hashes import OUTSIDE, code_hash, reference_inputs, run_inputs
from ..pipeline.settings import DEADLINE
from .admission import outdate, put_judgement, put_reference
from .currency import Head, Standing, standing
from .documents import read_json
from .draft import Draft, File, hashed_files, paths_of
from .identity import Identity, StoredReference, is_namesake
from .layout import (
    ARRAYS,
    FAILED_ARRAYS,
    FAILED_RECORD,
    OWN_REFERENCE,
    RECORD,
    SUMMARY,
    experiment_of,
    reference_unit,
)
from .record import Record, Scale
from .site_files import publish_loaded_files
from .sources import SourceCopier


class Reconciler:
    """`fresh` names the units that were built or judged just now, from today's inputs."""

    def __init__(
        self,
        draft: Draft,
        found: Mapping[str, ExperimentFolder],
        deadline: float = DEADLINE,
        fresh: Collection[str] = (),
    ) -> None:
        self._draft, self._deadline, self._fresh = draft, deadline, fresh
        held = set(map(experiment_of, draft.units))
        self._found = {
            name: folder
            for name, folder in found.items()
            if name not in held or not is_namesake(draft.evidence, folder)
        }
        self._today: dict[str, StoredReference | None] = {}
        self._loaded: dict[str, set[str]] = {}
        self.notes: list[str] = []

    def reconcile(self) -> None:
        """Experiments that were not found, or are another of the same name, stay as they are."""
        draft = self._draft
        draft.refuse_damage()
        # References sort before runs.
        for unit in sorted(unit for unit in draft.units if not unit.startswith("pages/")):
            if folder := self._found.get(experiment_of(unit)):
                if unit.startswith("runs/"):
                    self._reconcile_run(folder, unit)
                else:
                    self._reconcile_reference(folder, unit)
        for base, today in self._today.items():
            if today and today.identity and today.identity.site:
                folder, scale = self._found[experiment_of(base)], self._head(base).scale
                reads = self._loaded.get(base, set())
                self.notes += publish_loaded_files(draft, folder, scale, today.identity, reads)
        self._copy_sources()

    def today(self, folder: ExperimentFolder, scale: Scale) -> StoredReference | None:
        """The reference and the program as they are now. None if they cannot be built."""
        unit = reference_unit(folder.name, scale)
        if unit not in self._today:
            self._today[unit] = self._bring_up_to_date(folder, scale, unit in self._fresh)
        return self._today[unit]

    def _copy_sources(self) -> None:
        """An experiment that could not be built keeps the sources that last ran."""
        draft, source = self._draft, None
        copier = SourceCopier(draft.evidence, draft.sources, draft.new_folder())
        built: dict[str, list[Identity]] = {}
        for base, today in self._today.items():
            folder = self._found.get(experiment_of(base))
            if folder and today and today.identity and today.identity.files == folder.everything:
                built.setdefault(folder.name, []).append(today.identity)
        for name, identities in built.items():
            copier.copy_experiment(self._found[name], identities)
            source = self._found[name].path.parent
        if source:
            copier.copy_introduction(source)

    def _bring_up_to_date(
        self, folder: ExperimentFolder, scale: Scale, fresh: bool
    ) -> StoredReference | None:
        stored = self._draft.reference(folder.name, scale)
        identity = stored.identity if stored else None
        # A new library brings a new player, also to a page at a scale that this run is not at.
        made_from = (identity.files, identity.library) if identity else None
        if (
            stored
            and made_from == (folder.everything, code_hash("program"))
            and (fresh or stored.is_from(folder))
        ):
            return stored
        from .building import build_reference, rebuild_page

        output = self._draft.new_folder()
        try:
            if not stored or not rebuild_page(folder, scale, output, stored, self._deadline):
                build_reference(folder, scale, output, stored, self._deadline)
        except SetupError as error:
            if not stored:
                raise
            self.notes.append(f"{folder.name} could not be built at scale={scale}: {error}")
            return stored if stored.is_from(folder) else None
        put_reference(self._draft, folder, scale, hashed_files(output))
        return self._draft.reference(folder.name, scale)

    def _reconcile_reference(self, folder: ExperimentFolder, unit: str) -> None:
        head = self._head(unit, ARRAYS)
        if not (today := self.today(folder, head.scale)):
            self._outdate(unit, head)
        elif self._is_stale(unit, head, today.sources, reference_inputs(folder, today.arrays_hash)):
            from .judging import judge_stored_reference

            output = self._draft.new_folder()
            judge_stored_reference(folder, head.scale, today, output, self._deadline)
            put_judgement(self._draft, unit, hashed_files(output))

    def _reconcile_run(self, folder: ExperimentFolder, unit: str) -> None:
        draft, head = self._draft, self._head(unit, ARRAYS, RECORD)
        files, base = draft.units[unit], reference_unit(folder.name, head.scale)
        if head.inputs.get("record") != files[RECORD].sha256:
            raise SetupError(
                f"{draft.evidence / unit}/{RECORD} is not the record that was judged. "
                "Nothing was published. Restore it, or use `gpu-evidence remove`."
            )
        today = self.today(folder, head.scale) if base in draft.units else None
        current = today and standing(folder, today, paths_of(files), draft.other_references)
        if not today or not current:
            self._outdate(unit, head)
            return
        files = {name: file for name, file in files.items() if name != OWN_REFERENCE}
        if current.arrays_hash != today.arrays_hash:
            files[OWN_REFERENCE] = File(current.arrays, current.arrays_hash)
        draft.put(unit, files)
        if today.identity and today.identity.site:
            self._loaded.setdefault(base, set()).update(read_json(files[RECORD].path, Record).reads)
        wanted = run_inputs(folder, current.arrays_hash, files[RECORD].sha256, current.program)
        if FAILED_RECORD in files:
            wanted["failed"] = files[FAILED_RECORD].sha256
        if self._is_stale(unit, head, current.sources, wanted):
            self._judge_run(folder, unit, base, current)

    def _judge_run(self, folder: ExperimentFolder, unit: str, base: str, current: Standing) -> None:
        from .judging import judge_stored_run

        draft, output = self._draft, self._draft.new_folder()
        files = draft.units[unit]
        summary, _ = judge_stored_run(
            folder, current, draft.summary(base), paths_of(files), output, self._deadline
        )
        if not summary.is_flaky:
            failure = (FAILED_RECORD, FAILED_ARRAYS)
            draft.put(unit, {name: file for name, file in files.items() if name not in failure})
        put_judgement(draft, unit, hashed_files(output))

    def _is_stale(self, unit: str, head: Head, sources: str, inputs: dict[str, str]) -> bool:
        judged = dict(head.inputs)
        if unit in self._fresh:
            judged.pop(OUTSIDE, None)
        return (head.sources, judged) != (sources, inputs)

    def _outdate(self, unit: str, head: Head) -> None:
        if head.verdict != "outdated":
            outdate(self._draft, unit, head, self._draft.summary(unit).failures())

    def _head(self, unit: str, *needed: str) -> Head:
        files = self._draft.units[unit]
        if missing := {SUMMARY, *needed} - files.keys():
            raise SetupError(f"{self._draft.evidence / unit} lacks {', '.join(sorted(missing))}")
        return read_json(files[SUMMARY].path, Head)
