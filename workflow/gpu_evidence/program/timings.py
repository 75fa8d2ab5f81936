"""The steps that take times."""

from collections.abc import Callable
from pathlib import Path

from .. import api as ge
from ..errors import unknown
from ..evidence.record import Timed, TimedVariant
from ..timing.protocol import Pace, comparison_paces
from .commands import OPEN, SUBMIT, encode, is_pass, submission, write
from .objects import ObjectTable, expect_a
from .schema import Read, Time, Variant

Reader = Callable[[ge.Read, str], Read]
"""Compiles a read under a name."""

_MARKER = ge.Dispatch(ge.ComputePipeline(ge.Shader(Path(__file__).with_name("marker.wgsl"))), (), 1)


def compare_step(table: ObjectTable, step: ge.Compare, scale: ge.Scale, reader: Reader) -> Time:
    if not step.variants or not all(variant.reads for variant in step.variants.values()):
        raise ValueError("every variant needs `reads`, so that its timed output is checked")
    if step.quantity not in ("gpu", "encode"):
        raise ValueError(unknown("quantity", step.quantity, ("gpu", "encode")))
    pace, short, warmups = comparison_paces(len(step.variants), step.rounds, step.margin)
    on_gpu = step.quantity == "gpu"
    return Time(
        name=step.name,
        timed=Timed(_declared(step), step.quantity, float(step.margin), warmups),
        variants=_variants(table, step, reader, marked=on_gpu),
        pace=pace,
        software_pace=short if scale == "quick" else pace,
        stamps=2 if on_gpu else 0,
        batched=True,
    )


def sample_step(table: ObjectTable, step: ge.Sample, scale: ge.Scale, reader: Reader) -> Time:
    names = list(step.variants)
    if strange := sorted({*step.order, *(step.software_order or ())} - set(names)):
        raise ValueError(unknown("variant", strange[0], names))
    passes = {sum(map(is_pass, (*v.reset, *v.work))) for v in step.variants.values()}
    if len(passes) != 1 or not step.order:
        raise ValueError("needs an order, and variants with the same number of passes")
    pace = Pace([names.index(name) for name in step.order])
    short = Pace([names.index(name) for name in step.software_order or step.order])
    return Time(
        name=step.name,
        timed=Timed(_declared(step)),
        variants=_variants(table, step, reader, marked=False),
        pace=pace,
        software_pace=short if scale == "quick" else pace,
        stamps=2 * passes.pop(),
        batched=False,
    )


def compile_variant(
    table: ObjectTable, variant: ge.Variant, reads: list[Read], *, marked: bool
) -> Variant:
    """With `marked`, a batch begins and ends with a pass, which can take a timestamp."""
    writes = [part for part in variant.work if isinstance(part, ge.Write | ge.WriteTexture)]
    commands = variant.work[len(writes) :]
    if any(isinstance(part, ge.Write | ge.WriteTexture) for part in commands):
        raise ValueError("a variant is one submission, so its writes must come first")
    body = [*variant.reset, *commands]
    if marked and not body:
        raise ValueError("writes have no GPU time: compare them with quantity='encode'")
    before, after = [], []
    if body:
        first = [_MARKER] if marked and not is_pass(body[0]) else []
        last = [_MARKER] if marked and not is_pass(body[-1]) else []
        before, after = [*OPEN, *encode(table, first)], [*encode(table, last), *SUBMIT]
    return Variant(
        setup=submission(table, variant.setup),
        writes=[call for part in writes for call in write(table, part)],
        before=before,
        body=encode(table, body),
        after=after,
        reads=reads,
    )


def _variants(
    table: ObjectTable, step: ge.Compare | ge.Sample, reader: Reader, *, marked: bool
) -> list[Variant]:
    compiled = []
    for name, variant in step.variants.items():
        expect_a(variant, ge.Variant)
        reads = [reader(read, f"{step.name}/{name}/{read.name}") for read in variant.reads]
        compiled.append(compile_variant(table, variant, reads, marked=marked))
    return compiled


def _declared(step: ge.Compare | ge.Sample) -> list[TimedVariant]:
    return [
        TimedVariant(name, v.items and int(v.items), v.bytes and int(v.bytes), bool(v.reset))
        for name, v in step.variants.items()
    ]
