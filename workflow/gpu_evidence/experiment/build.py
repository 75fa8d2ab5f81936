"""All that an experiment's CPU side makes, in memory: the reference, the program and the page."""

from dataclasses import dataclass
from functools import cached_property

from .. import api as ge
from ..errors import SetupError
from ..program.compiler import compile_plan
from ..program.schema import Program
from .loader import LoadedExperiment, explained, load_walkthrough


@dataclass(frozen=True)
class Build:
    experiment: LoadedExperiment
    reference: ge.Reference
    program: Program | None
    """None if the experiment has a walkthrough of its own page."""
    walkthrough: ge.Walkthrough | None = None
    timed: bool = True
    """Without it, each compared variant runs once."""

    @property
    def takes_times(self) -> bool:
        if self.walkthrough:
            return self.walkthrough.timed or bool(self.walkthrough.comparisons)
        return bool(self.program and self.program.timed_cases)

    @cached_property
    def page(self) -> dict[str, bytes]:
        """Its files, by their paths."""
        return self._page(private=True)

    @cached_property
    def public_page(self) -> dict[str, bytes]:
        """The same without an existing page's files that git ignores or that links lead out to."""
        return self._page(private=False)

    def _page(self, *, private: bool) -> dict[str, bytes]:
        from .page import page_files
        from .site import site_files

        folder = self.experiment.folder
        if self.program:
            return page_files(self.program, folder)
        assert folder
        assert self.walkthrough
        with explained(folder):
            return site_files(folder, self.walkthrough, self.reference, private=private)


def build(experiment: LoadedExperiment, reference: ge.Reference, *, timed: bool = True) -> Build:
    """Without `timed`, each compared variant runs once."""
    folder, plan = experiment.folder, experiment.definition.plan
    if folder and folder.walkthrough_module:
        return Build(experiment, reference, None, load_walkthrough(folder), timed)
    if not plan:
        raise SetupError(f"{experiment.name} needs a `plan`, or a walkthrough.py for its own page")
    if experiment.definition.judge is ge.page_checks:
        raise SetupError(f"{experiment.name} needs a `judge` for its plan")
    with explained(folder):
        program = compile_plan(
            plan(reference), experiment.name, reference.scale, experiment.root, timed=timed
        )
    return Build(experiment, reference, program)
