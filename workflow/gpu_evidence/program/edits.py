"""Programs made from another: without its timings, with some of its cases, with another shader."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from ..errors import SetupError, unknown
from ..timing.protocol import Pace
from .schema import Case, Creation, ExpectError, Program, Step, Time


def without_times(program: Program) -> Program:
    """Each compared variant runs once. A `Sample` keeps its order, which its judge reads."""
    return replace(program, cases=[replace(c, steps=_untimed(c.steps)) for c in program.cases])


def only_cases(program: Program, names: Collection[str]) -> Program:
    """Those cases, and the earlier ones whose results they use."""
    known = [case.name for case in program.cases]
    if strange := [name for name in names if name not in known]:
        raise SetupError(unknown("case", strange[0], known))
    wanted = set(names)
    for case in reversed(program.cases):
        if case.name in wanted:
            wanted.update(case.needs)
    cases: list[Case] = []
    renews: list[str] = []
    for case in program.cases:
        # What a skipped case would have dropped may still hold a played case's results.
        renews += case.renews + ([] if case.name in wanted else case.release)
        if case.name in wanted:
            cases.append(replace(case, renews=renews))
            renews = []
    return replace(program, cases=cases)


def with_shader(program: Program, handle: str, code: str) -> Program:
    """The shader module `handle` gets other WGSL."""
    (call,) = program.objects[handle].calls
    changed = replace(call, args=[call.args[0] | {"code": code}])
    return replace(program, objects=program.objects | {handle: Creation([changed])})


def with_shaders(program: Program, rewrite: Callable[[str], str]) -> Program:
    """Each shader module gets the WGSL that `rewrite` makes of its own."""
    for handle in program.shaders:
        code = program.objects[handle].calls[0].args[0]["code"]
        if (rewritten := rewrite(code)) != code:
            program = with_shader(program, handle, rewritten)
    return program


def _untimed(steps: list[Step]) -> list[Step]:
    untimed = []
    for step in steps:
        if isinstance(step, Time):
            once = Pace(list(range(len(step.variants))))
            paces = (once, once) if step.batched else (step.pace, step.software_pace)
            variants = [replace(variant, probe=None) for variant in step.variants]
            step = Time(
                step.name, step.timed, variants, *paces, 0, False, step.save, place=step.place
            )
        elif isinstance(step, ExpectError):
            step = replace(step, steps=_untimed(step.steps))
        untimed.append(step)
    return untimed
