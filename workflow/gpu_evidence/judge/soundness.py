"""Checks that hold for every run, whatever the experiment."""

from collections.abc import Iterator

import numpy as np

from .. import api as ge
from ..evidence.summary import NO_ERRORS, Summary
from .tally import absent


def measurement_checks(run: ge.Run) -> Iterator[ge.Check]:
    cases = run.record.cases
    # One broken shader fails every case that uses it, and is worth naming once.
    errors: dict[str, str] = {}
    for case in cases:
        for error in case.errors:
            where = f"{case.name}: {error.place}".rstrip()
            errors.setdefault(
                error.place or error.message, f"{where} {error.kind}: {error.message}"
            )
    yield absent(
        NO_ERRORS, list(errors.values()), "after an error or a lost device, results are stale"
    )
    lacking = [
        f"{case.name} needs {', '.join(case.unsupported)}"
        for case in cases
        if case.unsupported and not case.optional
    ]
    yield absent("adapter supports the plan", lacking, "a case that did not run has shown nothing")
    if run.record.made_by.is_browser:
        hidden = ["the tab was hidden"] if run.record.hidden else []
        yield absent("page stayed visible", hidden, "a browser throttles a hidden tab")
    yield finite_check(run)


def finite_check(run: ge.Run) -> ge.Check:
    reason = "WGSL gives NaN and infinity no meaning"
    return absent("readbacks are finite", list(_not_finite(run)), reason)


def _not_finite(run: ge.Run) -> Iterator[str]:
    cases = run.record.cases
    controls = {f"{case.name}/": case.control for case in cases}
    declared = {f"{case.name}/{name}" for case in cases for name in case.infinities}
    for name, array in run.arrays.items():
        if array.dtype.kind not in "fc" or np.isfinite(array).all():
            continue
        # A case's name may begin with another's, so a readback goes to the longest match.
        if controls.get(max(filter(name.startswith, controls), key=len, default="")):
            continue
        if (nan := np.isnan(array)).any():
            yield f"{name} at {np.argwhere(nan)[0].tolist()}"
        elif name not in declared:
            how = "ge.Read(..., infinities=True)"
            if any(case.work for case in cases):
                how = "infinities=True in the capture"
            advice = f"If infinities are meant, say so with {how}."
            yield f"{name} at {np.argwhere(np.isinf(array))[0].tolist()}. {advice}"


def coverage_check(run: ge.Run, found: Summary, own_checks: int) -> ge.Check:
    """The judge has looked at everything that a verdict would rest on."""
    gaps = [] if own_checks else ["the judge yielded no check"]
    judged = {control.name for control in found.controls}
    judged |= {remark.place for remark in found.remarks if remark.kind == "left to strict"}
    for case in run.record.cases:
        if case.control and not case.unsupported and case.name not in judged:
            gaps.append(f"no Control was yielded for the case {case.name}")
    for case in run.record.cases:
        saved = {key for key in run.arrays if key.startswith(f"{case.name}/")}
        if saved and not saved & run.consulted:
            gaps.append(f"no readback of the case {case.name} was looked at")
        for name, timed in case.timed.items():
            prefixes = (f"{case.name}/{name}/{variant.name}/" for variant in timed.variants)
            for prefix in prefixes if timed.margin else ():
                if not any(key.startswith(prefix) for key in run.consulted):
                    gaps.append(f"nothing under {prefix} was looked at, though it was timed")
    return absent("everything was judged", gaps, "a pass has to cover every case")
