"""What changed between two sets of runs: verdicts, figures and times."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from ..evidence.stored import Stored
from ..evidence.summary import SOFTWARE_NOTE, VariantTime
from ..evidence.tolerance import disagreements
from ..timing.sentences import sentence


class Change(Struct, kw_only=True):
    run: str
    kind: str
    name: str = ""
    a: Any
    b: Any
    ratio: float | None = None
    """B's median time over A's."""
    at_least: float | None = None
    """The same from the near ends of both medians' intervals; None unless on one adapter."""
    note: str = ""


def changes(before: Mapping[str, Stored], after: Mapping[str, Stored]) -> Iterator[Change]:
    for run in sorted({*before, *after}):
        a, b = before.get(run), after.get(run)
        verdicts = [item and item.summary.verdict for item in (a, b)]
        if verdicts[0] != verdicts[1]:
            note = ", ".join(b.summary.failures()[:3]) if b else ""
            yield Change(run=run, kind="verdict", a=verdicts[0], b=verdicts[1], note=note)
        if a and b and "outdated" not in verdicts:
            yield from _differences(run, "figure", a.summary.figures, b.summary.figures)
            speeds = ({t.name: t.verdict for t in item.summary.timings} for item in (a, b))
            said = {timing.name: sentence(timing) for timing in b.summary.timings}
            for change in _differences(run, "timing", *speeds):
                change.note = said.get(change.name, "")
                yield change
            if a.is_run:
                yield from _times(run, a, b)


def _differences(run: str, kind: str, a: dict[str, Any], b: dict[str, Any]) -> Iterator[Change]:
    for name in sorted({*a, *b}):
        if any(disagreements(a.get(name), b.get(name), name)):
            yield Change(run=run, kind=kind, name=name, a=a.get(name), b=b.get(name))


def _times(run: str, a: Stored, b: Stored) -> Iterator[Change]:
    before, after = _variant_times(a), _variant_times(b)
    for name in (name for name in before if name in after):
        old, new = before[name], after[name]
        change = Change(run=run, kind="time", name=name, a=old.median_ns, b=new.median_ns)
        if obstacle := _obstacle(a, b, old, new):
            change.note = f"cannot be compared: {obstacle}"
        elif old.median_ns and new.median_ns and old.high_ns and new.low_ns:
            change.ratio = new.median_ns / old.median_ns
            if _same_adapter(a, b):
                change.at_least = new.low_ns / old.high_ns
                change.note = SOFTWARE_NOTE if a.record.adapter.software else ""
            else:
                change.note = "cannot be compared as a change in the code: different adapters"
        yield change


def _variant_times(run: Stored) -> dict[str, VariantTime]:
    """Only batched comparisons: a lone sample may be mostly the clock's rounding."""
    return {
        f"{timing.name.rpartition(': ')[0] or timing.name}/{variant.name}": variant
        for timing in run.summary.timings
        for variant in timing.variants
        if variant.low_ns is not None or variant.median_ns is None
    }


def _obstacle(a: Stored, b: Stored, old: VariantTime, new: VariantTime) -> str:
    obstacles = {
        "a run failed its checks": "fail" in (a.summary.verdict, b.summary.verdict),
        "different scales": a.summary.scale != b.summary.scale,
        "no usable timestamps": not (old.low_ns and new.low_ns),
        "a software adapter against another adapter": not _same_adapter(a, b)
        and (a.record.adapter.software or b.record.adapter.software),
    }
    return next((reason for reason, applies in obstacles.items() if applies), "")


def _same_adapter(a: Stored, b: Stored) -> bool:
    """A page is often told only the vendor, so the driver has to agree as well."""
    first, second = ((r.backend, r.adapter, r.versions.get("driver")) for r in (a.record, b.record))
    return first == second
