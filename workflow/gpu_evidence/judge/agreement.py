"""Holds what a replay read against what the browser read at the same point."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from .. import api as ge
from ..api.page_checks import may_be_order_alone, same_capture
from ..errors import unknown
from ..evidence.record import Record
from ..evidence.summary import Remark

_REASON = "one driver, given the same calls and bytes, gives the same result"
_ADVICE = (
    "See first whether strict names a hazard. If the two compilers only round differently, "
    'say so with ge.Accept("difference", "{name}", reason=...).'
)


def agreement_findings(
    record: Record,
    ours: Mapping[str, ge.Array],
    theirs: Mapping[str, ge.Array],
    accepted: Sequence[ge.Accept],
) -> Iterator[ge.Finding | Remark]:
    """On the same driver a check, and wherever they may rightly differ a figure."""
    assert record.replay
    assert record.recording
    reasons = {each.place: each.reason for each in accepted if each.kind == "difference"}
    if strange := sorted(reasons.keys() - ours.keys()):
        raise ValueError(unknown("capture", strange[0], ours))
    for name, array in ours.items():
        difference = _difference(array, theirs[name])
        excuse = _why_it_may_differ(record, name, array, theirs[name])
        if name in reasons:
            excuse = f"a difference is accepted ({reasons[name]})"
        if record.replay.same_driver and not (excuse and difference["differing"]):
            check = same_capture(f"{name} agrees with Chrome", array, theirs[name], _REASON)
            advice = _ADVICE.format(name=name)
            yield check if check.passed else replace(check, detail=f"{check.detail}\n{advice}")
            continue
        yield ge.Figure(f"{name} against Chrome", difference)
        cause = excuse if record.replay.same_driver else "Chrome used another driver"
        counts = "{differing} of {values} values differ, by {largest:g} at most".format(
            **difference
        )
        yield Remark("not checked", f"agreement with Chrome, since {cause}: {counts}", name)
    if unread := record.recording.unread:
        yield Remark("not checked", f"the last {unread} of the page's own readbacks")


def _why_it_may_differ(record: Record, name: str, ours: ge.Array, theirs: ge.Array) -> str:
    assert record.replay
    assert record.recording
    if name in record.replay.unrepeated:
        return "Chrome itself gave another result at the second visit"
    if name in record.recording.with_times:
        return "it holds timestamps"
    shader = record.recording.ordered_by_atomics.get(name)
    if shader and may_be_order_alone(ours, theirs):
        return f"{shader} uses the result of an atomic, which depends on the threads' order"
    if name not in record.cases[0].read_from_gpu:
        return "the walkthrough does not ask for it with CaptureReadbacks"
    return ""


def _difference(ours: ge.Array, theirs: ge.Array) -> dict[str, float]:
    differs = ours != theirs
    gaps = np.abs(ours[differs].astype(float) - theirs[differs])
    return {"values": ours.size, "differing": gaps.size, "largest": float(gaps.max(initial=0))}
