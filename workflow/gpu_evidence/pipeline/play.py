"""Plays a plan that has no experiment around it."""

from pathlib import Path
from typing import Any

from .. import api as ge
from ..backends.assignment import Assignment
from ..backends.pool import measure_all, warm_up
from ..backends.table import BACKENDS
from ..errors import SetupError
from ..evidence.record import FAULTS
from ..experiment.loader import explained
from ..program import schema
from ..program.compiler import compile_plan
from .settings import Settings


def play_plan(plan: ge.Plan, settings: Settings, name: str) -> dict[str, dict[str, Any]]:
    """On the backend `name`, or else on the first that checks use."""
    backend = BACKENDS[name] if name else next(b for b in BACKENDS.values() if b.in_checks)
    if backend.study:
        raise SetupError(f"the backend {name} runs a study, and plays no plan")
    warm_up([backend.name], settings)
    with explained(None):
        program = compile_plan(plan, "plan", settings.scale, Path.cwd(), timed=False)
    page = {}
    if backend.is_browser:
        from ..experiment.page import page_files

        page = page_files(program, None)
    ((record, arrays),) = measure_all([Assignment(backend.name, settings, program, page)])
    results: dict[str, dict[str, Any]] = {}
    for case, saved in zip(program.cases, record.cases, strict=True):
        if saved.errors:
            raise ge.PlayError(f"in the case {case.name!r}: {saved.errors[0]}")
        if saved.unsupported and not case.optional:
            raise ge.PlayError(f"the case {case.name!r} needs {', '.join(saved.unsupported)}")
        faults = [hazard for hazard in saved.hazards if hazard.kind in FAULTS]
        if faults and not case.control:
            lines = [f"{each.place}: {each.kind}: {each.message}. {each.cure}" for each in faults]
            raise ge.PlayError(f"in the case {case.name!r}: " + "\n".join(lines))
        if not saved.unsupported:
            saving = schema.Read | schema.Screenshot | schema.Frames
            names = [step.name for step in schema.all_steps(case.steps) if isinstance(step, saving)]
            keys = {name: f"{case.name}/{name}" for name in names}
            readbacks = {name: arrays[key].copy() for name, key in keys.items() if key in arrays}
            results[case.name] = {**readbacks, **saved.events}
    return results
