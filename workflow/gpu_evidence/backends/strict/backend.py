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
    if assignment.visited:
        return _replay(assignment, announce)
    program = assignment.program
    assert program
    for adapter in _adapters_for(program, assignment.settings):
        record, arrays = play_program(program, assignment.backend, adapter, announce, StrictPlayer)
        hazards = (hazard for case in record.cases if not case.control for hazard in case.hazards)
        if all(hazard.subject != CUT_SHORT for hazard in hazards):
            break
    return record, arrays


def _replay(assignment: Assignment, announce: Announce) -> tuple[Record, Arrays]:
    """On the first adapter that takes the recording, which does not say what it really needs."""
    settings = assignment.settings

    def rank(adapter: NativeAdapter) -> tuple[bool, ...]:
        # llvmpipe 22.3 crashes on the checked form of large shaders, such as those of three.js.
        return *_rank(adapter, settings), not suits("swiftshader", adapter.identity)

    refused = []
    for adapter in sorted(_all_adapters(settings), key=rank):
        program = program_for(adapter, assignment)
        record, arrays = play_program(program, assignment.backend, adapter, announce, StrictPlayer)
        if not record.cases[0].errors:
            return record, arrays
        refused.append((record, arrays))
    return refused[0]


def probe(settings: Settings) -> list[Probed]:
    found = native.probe(settings)
    return [next((each for each in found if each.adapter.software), found[0])]


def _adapters_for(program: Program, settings: Settings) -> list[NativeAdapter]:
    """Of those that can play the most cases, the software ones first."""
    adapters = _all_adapters(settings)
    required = [case for case in program.cases if not case.optional]

    def unplayable(adapter: NativeAdapter) -> int:
        return sum(bool(adapter.lacks(case.features, case.limits)) for case in required)

    fewest = min(map(unplayable, adapters))
    best = (each for each in adapters if unplayable(each) == fewest)
    return sorted(best, key=lambda adapter: _rank(adapter, settings))


def _all_adapters(settings: Settings) -> list[NativeAdapter]:
    browser = machine.find_browser(settings.browser)
    # With none at all, `choose_adapter` raises the error that says so.
    return list_adapters(browser) or [choose_adapter(settings.adapter, browser)]


def _rank(adapter: NativeAdapter, settings: Settings) -> tuple[bool, bool]:
    return not adapter.identity.software, not suits(settings.adapter, adapter.identity)
