"""The backend that plays a program in wgpu."""

from msgspec.structs import replace

from ...errors import SetupError
from ...evidence.arrays import Arrays
from ...evidence.record import CaseRecord, Record
from ...pipeline.settings import Settings
from ...program.schema import Program
from .. import machine
from ..adapter_choice import suits
from ..assignment import Announce, Assignment, Probed
from ..replay import is_same_driver
from .adapters import TIMESTAMPS, NativeAdapter, choose_adapter, list_adapters
from .canvas import FORMAT
from .player import Player
from .subgroups import subgroup_size


def warm_up(settings: Settings) -> None:
    list_adapters(machine.find_browser(settings.browser))


def measure(assignment: Assignment, announce: Announce) -> tuple[Record, Arrays]:
    settings = assignment.settings
    browser = machine.find_browser(settings.browser)
    adapter = choose_adapter(settings.adapter, browser)
    if visited := assignment.visited:
        allowed = (a for a in list_adapters(browser) if suits(settings.adapter, a.identity))
        same = (a for a in allowed if is_same_driver(visited.record.adapter, a.identity))
        adapter = next(same, adapter)
    return play_program(program_for(adapter, assignment), assignment.backend, adapter, announce)


def program_for(adapter: NativeAdapter, assignment: Assignment) -> Program:
    """Pages often ask for all that there is, so a recording is tried with what the adapter has."""
    program = assignment.program
    assert program
    if not assignment.visited:
        return program
    (case,) = program.cases
    features = list(filter(adapter.has, case.features))
    case = replace(case, features=features, limits=adapter.nearest_limits(case.limits))
    return replace(program, cases=[case])


def play_program(
    program: Program,
    backend: str,
    adapter: NativeAdapter,
    announce: Announce,
    kind_of_player: type[Player] = Player,
) -> tuple[Record, Arrays]:
    saved = {
        case.name: CaseRecord(
            case.name,
            case.control,
            case.optional,
            adapter.lacks(case.features, case.limits),
            infinities=case.infinities,
            apart_from=case.apart_from,
        )
        for case in program.cases
    }
    possible = [case for case in program.cases if not saved[case.name].unsupported]
    features = {feature for case in possible for feature in case.features}
    # In sorted order the largest value of each limit comes last and wins.
    limits = dict(sorted(limit for case in possible for limit in case.limits.items()))
    player = kind_of_player(adapter, program, features, limits)

    arrays: Arrays = {}
    for case in program.cases:
        announce(case.name)
        for name, array in player.play_case(case, saved[case.name]).items():
            arrays[f"{case.name}/{name}"] = array
        # Otherwise work that nothing reads back could hang unseen, or run in another job's turn.
        player.calls.device.queue.on_submitted_work_done_sync()
    record = Record(
        experiment=program.experiment,
        sources=program.sources,
        scale=program.scale,
        backend=backend,
        adapter=adapter.identity,
        versions={"driver": adapter.driver},
        features=player.features,
        limits=limits,
        timestamp_period_ns=player.period_ns,
        canvas_format=FORMAT,
        subgroup_size=str(subgroup_size(player.calls.device)) if "subgroups" in features else "",
        cases=list(saved.values()),
    )
    return record, arrays


def probe(settings: Settings) -> list[Probed]:
    if adapters := list_adapters(machine.find_browser(settings.browser)):
        return [Probed(a.identity, a.has(TIMESTAMPS), f"driver {a.driver}") for a in adapters]
    raise SetupError(
        "no adapter on Vulkan, Metal or Direct3D 12. Install the GPU's driver, or a software one: "
        "on Debian `sudo apt-get install libvulkan1 mesa-vulkan-drivers`."
    )
