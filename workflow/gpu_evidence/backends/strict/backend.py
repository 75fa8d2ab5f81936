"""The backend that plays a program as the least forgiving GPU would."""

from ...evidence.arrays import Arrays
from ...evidence.record import Record
from ...pipeline.settings import Settings
from ...program.schema import Program
from ...wgsl.module import read_module
from .. import machine
from ..adapter_choice import suits
from ..assignment import Announce, Assignment, Probed
from ..native import backend as native
from ..native.adapters import NativeAdapter, choose_adapter, list_adapters
from ..native.backend import play_program, program_for
from .loops import CUT_SHORT
from .player import StrictPlayer


def warm_up(settings: Settings) -> None:
    native.warm_up(settings)
    read_module("")


def measure(assignment: Assignment, announce: Announce) -> tuple[Record, Arrays]:
    program = assignment.program
    assert program
    for adapter in _adapters_for(program, assignment.settings):
        played = program_for(adapter, assignment)
        record, arrays = play_program(played, assignment.backend, adapter, announce, StrictPlayer)
        hazards = (hazard for case in record.cases if not case.control for hazard in case.hazards)
        if all(hazard.subject != CUT_SHORT for hazard in hazards):
            break
    return record, arrays


def probe(settings: Settings) -> list[Probed]:
    found = native.probe(settings)
    return [next((each for each in found if each.adapter.software), found[0])]


def _adapters_for(program: Program, settings: Settings) -> list[NativeAdapter]:
    """Of those that can play the most cases, the software ones first."""
    browser = machine.find_browser(settings.browser)
    # With none at all, `choose_adapter` raises the error that says so.
    adapters = list_adapters(browser) or [choose_adapter(settings.adapter, browser)]
    required = [case for case in program.cases if not case.optional]

    def unplayable(adapter: NativeAdapter) -> int:
        return sum(bool(adapter.lacks(case.features, case.limits)) for case in required)

    def rank(adapter: NativeAdapter) -> tuple[bool, bool]:
        return not adapter.identity.software, not suits(settings.adapter, adapter.identity)

    fewest = min(map(unplayable, adapters))
    return sorted((each for each in adapters if unplayable(each) == fewest), key=rank)
