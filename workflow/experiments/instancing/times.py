"""The five measured quantities, kept apart. No check asks for a speed-up."""

from dataclasses import dataclass

import numpy as np

import gpu_evidence.api as ge

from .protocol import (
    DRAW_ORDER,
    PAIRS,
    ROUNDS,
    SOFTWARE_DRAW_ORDER,
    SOFTWARE_PAIRS,
    UPLOAD_ORDER,
    UPLOADS,
    quantiles,
)
from .scene import COUNTS, MODES

_NS_PER_MS = 1e6
_QUANTITIES = {"encode": "CPU encoding", "gpu": "the GPU's pass"}


@dataclass(frozen=True)
class ModeTimes:
    """Milliseconds of one mode's samples in the order taken, without the warm-ups."""

    cpu: ge.Array
    wait: ge.Array
    gpu: ge.Array | None


def findings(run: ge.Run) -> ge.Findings:
    shortened = run.software and run.record.scale == "quick"
    order, pairs = (SOFTWARE_DRAW_ORDER, SOFTWARE_PAIRS) if shortened else (DRAW_ORDER, PAIRS)
    draws = {count: run[f"samples,n={count}"].samples("draws") for count in COUNTS}
    uploads = {count: run[f"samples,n={count}"].samples("uploads") for count in COUNTS}
    for count in COUNTS:
        yield _valid(f"n={count}/draw_samples", draws[count], order)
        yield _valid(f"n={count}/upload_samples", uploads[count], UPLOAD_ORDER)

    yield ge.Figure("samples_taken_per_mode", ROUNDS * pairs)
    for mode in MODES:
        yield from _draw_figures(mode, [_times(draws[n], mode, ROUNDS * pairs) for n in COUNTS])
    for name in UPLOADS:
        for count, samples in uploads.items():
            taken = samples.encode_ns[samples.variant == name] / _NS_PER_MS
            yield ge.Figure(f"upload_median_ms_{count}_{name}", quantiles(taken)[1])
            yield ge.Figure(f"upload_samples_ms_{count}_{name}", taken)
    cpu_step = ge.clock_step(np.concatenate([samples.encode_ns for samples in draws.values()]))
    for clock, step in (("cpu", cpu_step), ("gpu", draws[COUNTS[-1]].clock_step_ns)):
        yield ge.Figure(f"{clock}_clock_step_ms", step and step / _NS_PER_MS)
    verdicts = [_verdict(run["batches"], quantity) for quantity in _QUANTITIES]
    if run.backend != "wgpu":
        frames = {mode: run["frames"][mode] for mode in MODES}
        before, after = (quantiles(intervals)[1] for intervals in frames.values())
        verdicts.append(f"the median frame interval goes from {before:.1f} to {after:.1f} ms")
        for mode, intervals in frames.items():
            yield ge.at_least(f"frames/{mode}", intervals, 0, "time does not run backwards")
            yield ge.Figure(f"frame_interval_ms_{mode}", quantiles(intervals))
    caveat = " A software adapter says nothing about a GPU." if run.software else ""
    yield ge.Answer(f"When {COUNTS[-1]:,} draws become one, {'; '.join(verdicts)}.{caveat}")


def _valid(name: str, samples: ge.Samples, order: list[str]) -> ge.Check:
    spans: list[ge.Array] = [samples.encode_ns, samples.wait_ns]
    if samples.pass_ns is not None:
        spans.append(samples.pass_ns.ravel())
    reason = "the samples follow the protocol's order, and no interval ends before it starts"
    parts = [
        ge.at_least("intervals", np.concatenate(spans), 0, reason),
        ge.equal("order", samples.variant, order, reason),
    ]
    return ge.all_of(name, parts)


def _times(samples: ge.Samples, mode: str, kept: int) -> ModeTimes:
    rows = np.flatnonzero(samples.variant == mode)[-kept:]
    gpu = None if samples.pass_ns is None else samples.pass_ns[rows, 0] / _NS_PER_MS
    return ModeTimes(samples.encode_ns[rows] / _NS_PER_MS, samples.wait_ns[rows] / _NS_PER_MS, gpu)


def _draw_figures(mode: str, by_count: list[ModeTimes]) -> ge.Findings:
    spreads: dict[str, list[list[float] | None]] = {
        "cpu": [quantiles(times.cpu) for times in by_count],
        "completion_wait": [quantiles(times.wait) for times in by_count],
        "gpu": [None if times.gpu is None else quantiles(times.gpu) for times in by_count],
    }
    for quantity, spread in spreads.items():
        yield ge.Figure(f"{quantity}_median_ms_{mode}", [q and q[1] for q in spread])
        yield ge.Figure(f"{quantity}_ms_{COUNTS[-1]}_{mode}", spread[-1])
    rounds = [quantiles(part)[1] for part in np.array_split(by_count[-1].cpu, ROUNDS)]
    yield ge.Figure(f"cpu_round_medians_ms_{COUNTS[-1]}_{mode}", rounds)


def _verdict(batches: ge.CaseResult, quantity: str) -> str:
    timing = batches.comparison(quantity).timing(*MODES)
    if timing.verdict == "inconclusive" or timing.ratio is None:
        return f"{_QUANTITIES[quantity]} shows no clear change ({timing.reason})"
    return f"{_QUANTITIES[quantity]} takes {timing.ratio:.3g} times as long ({timing.verdict})"
