"""The steps that take times."""

from collections.abc import Callable, Sequence
from typing import cast

from .. import api as ge
from ..errors import unknown
from ..evidence.record import Timed, TimedVariant
from ..timing.protocol import Pace, comparison_paces, most_repeats
from .access import Access
from .carried import carried_by, repeat_probe
from .commands import OPEN, SUBMIT, encode, is_pass, write
from .copies import submitted
from .leftovers import BetweenVariants
from .markers import markers_around
from .objects import ObjectTable, expect_a
from .placement import add_moves, add_twin
from .schema import Read, Time, Variant

Reader = Callable[[ge.Read, str], Read]
"""Compiles a read under a name."""


def compare_step(
    table: ObjectTable, step: ge.Compare, case: str, scale: ge.Scale, reader: Reader
) -> Time:
    if step.quantity not in ("gpu", "encode"):
        raise ValueError(unknown("quantity", step.quantity, ("gpu", "encode")))
    pace, short = comparison_paces(len(step.variants), step.rounds, step.margin, case + step.name)
    on_gpu = step.quantity == "gpu"
    variants = _variants(table, step, reader, marked=on_gpu)
    if on_gpu:
        _share_one_pass(variants)
    passes = max(sum(call.method.endswith("Pass") for call in each.body) for each in variants)
    return Time(
        name=step.name,
        timed=Timed(_declared(step), step.quantity, float(step.margin)),
        variants=variants,
        pace=pace,
        software_pace=short if scale == "quick" else pace,
        stamps=2 if on_gpu else 0,
        batched=True,
        most_repeats=most_repeats(passes),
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
    body = [*variant.reset, *cast("list[ge.Command]", commands)]
    if marked and not body:
        raise ValueError("writes have no GPU time: compare them with quantity='encode'")
    before, after = [], []
    if body:
        first = markers_around(body[0])[0] if marked else []
        last = markers_around(body[-1])[1] if marked else []
        before, after = [*OPEN, *encode(table, first)], [*encode(table, last), *SUBMIT]
    return Variant(
        setup=submitted(encode(table, variant.setup)),
        writes=[call for part in writes for call in write(table, part)],
        before=before,
        body=encode(table, body),
        after=after,
        reads=reads,
    )


def make_fair(
    table: ObjectTable,
    time: Time,
    variants: Sequence[ge.Variant],
    earlier: list[Access],
    *,
    for_verdicts: bool,
    twin: bool = True,
) -> None:
    """Keeps variants from each other's output and, for verdicts, from luck and their own output."""
    between = BetweenVariants(table, variants, earlier)
    on_gpu = for_verdicts and time.timed.quantity == "gpu"
    for index, (variant, compiled) in enumerate(zip(variants, time.variants, strict=True)):
        carried = carried_by(table, variant) if on_gpu else {}
        leftovers = [memory for memory in between.left_by_rivals(index) if memory not in carried]
        compiled.restore = between.restoring(index, leftovers)
        compiled.renew = between.restoring(index, carried)
        if carried:
            compiled.probe = repeat_probe(table, variant, compiled, carried)
    time.save = between.saving()
    if for_verdicts and twin and len(variants) > 1:
        add_twin(table, time)
    if on_gpu:
        add_moves(table, time)


def _share_one_pass(variants: list[Variant]) -> None:
    """If each variant is one compute pass, all its repeats go into that pass.

    Then a batch can be as long as a coarse clock needs without meeting the limit on passes.
    """
    for variant in variants:
        methods = [call.method for call in variant.body]
        if methods[0] != "beginComputePass" or methods.index("end") != len(methods) - 1:
            return
    for variant in variants:
        begin, *variant.body, end = variant.body
        variant.before, variant.after = [*variant.before, begin], [end, *variant.after]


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
        TimedVariant(
            name, v.items and int(v.items), v.bytes and int(v.bytes), bool(v.reset), str(v.unit)
        )
        for name, v in step.variants.items()
    ]
