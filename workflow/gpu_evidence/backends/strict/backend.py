"""The backend that plays a program as the least forgiving GPU would."""

from ...evidence.arrays import Arrays
from ...evidence.record import Record
from ...pipeline.settings import Settings
from ...program.schema import Program
from ...wgsl.module import read_module
from .. import machine
from ..adapter_choice import suits
from ..assignment import Announce, Assignment
from ..native import backend as native
from ..native.adapters import NativeAdapter, choose_adapter, list_adapters
from .player import StrictPlayer


def warm_up(settings: Settings) -> None:
    native.warm_up(settings)
    read_module("")


def measure(assignment: Assignment, announce: Announce) -> tuple[Record, Arrays]:
    assert assignment.program
    adapter = _adapter_for(assignment.program, assignment.settings)
    return native.play_program(
        assignment.program, assignment.backend, adapter, announce, StrictPlayer
    )


def _adapter_for(program: Program, settings: Settings) -> NativeAdapter:
    """A software one, unless only a GPU has what the cases need."""
    browser = machine.find_browser(settings.browser)
    required = [case for case in program.cases if not case.optional]

    def drawbacks(adapter: NativeAdapter) -> tuple[int, bool, bool]:
        unplayable = sum(bool(adapter.lacks(case.features, case.limits)) for case in required)
        identity = adapter.identity
        return unplayable, not identity.software, not suits(settings.adapter, identity)

    return min(list_adapters(browser), key=drawbacks, default=None) or choose_adapter(
        settings.adapter, browser
    )
