"""The two modes must draw the same, right picture before their times mean anything."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

from ..shared.pixels import ONE_CODE, covered_pixels
from . import scene
from .controls import FIRST_INSTANCE_ZERO, NO_SRGB
from .plan import calls
from .reference import distance_outside
from .scene import COUNTS, MODES, ROUNDS

_NS_PER_MS = 1e6
_QUANTITIES = {"encode": "CPU encoding", "gpu": "the GPU's pass"}


def judge_reference(reference: ge.Reference) -> ge.Findings:
    many = COUNTS[-1]
    yield ge.at_least(
        "edge_clearance",
        [np.abs(distance_outside(count)).min() for count in COUNTS],
        1 / 16,
        "no pixel centre lies within one step of the coarsest sub-pixel grid from an outer edge",
    )
    vertices = [int(np.prod(calls(mode, many)[:, :2], axis=1).sum()) for mode in MODES]
    yield ge.equal("same_vertex_work", vertices[0], vertices[1], "only the number of calls differs")
    attempts = {str(count): lambda count=count: scene.grid_side(count) for count in (-4, 0, 1, 65)}
    yield ge.refuses("bad_counts", attempts, "the quads form a square grid")
    yield ge.Figure("vertices_4096", vertices[0])
    yield ge.Figure("instance_bytes_4096", scene.instances(many).astype(np.float32).nbytes)
    yield ge.Figure("samples_per_mode", scene.DRAW_ORDER.count(MODES[0]) - scene.WARMUPS)
    yield ge.Figure("covered_pixels", [covered_pixels(reference[f"image_{n}"]) for n in COUNTS])
    for count in COUNTS:
        image = reference[f"image_{count}"]
        yield ge.Picture(f"quads_{count}", f"{count:,} quads", image.copy)
    yield ge.Answer(
        f"Both modes process {vertices[0]:,} vertices for {many:,} quads; what the number of "
        "draws costs depends on the adapter."
    )


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    for count in COUNTS:
        yield from ge.under(f"n={count}", _picture_checks(run[f"n={count}"], reference, count))
        uploaded = run[f"samples,n={count}"]
        yield _same_as_drawn(f"n={count}/uploads", [uploaded[u] for u in scene.UPLOADS], run, count)
    timed = [run["batches"][f"{q}/{mode}/image"] for q in ("gpu", "encode") for mode in MODES]
    yield _same_as_drawn("batches/image", timed, run, COUNTS[-1])

    cases = {count: run[f"n={count}"] for count in COUNTS}
    differing = [np.count_nonzero(case[MODES[0]] != case[MODES[1]]) for case in cases.values()]
    yield ge.Figure("mismatched_bytes", differing)
    yield ge.Figure("centre_errors", [_wrong_centres(c, reference, n) for n, c in cases.items()])
    yield from _controls(reference, run)
    yield from _time_findings(run)


def _wrong_centres(case: ge.CaseResult, reference: ge.Reference, count: int) -> int:
    """Quads whose centre is wrong in either mode."""
    centres = np.array([scene.centre_pixels(case[mode], count) for mode in MODES], np.int16)
    wrong = np.abs(centres - reference[f"quads_{count}"]) > (1, 1, 1, 0)
    return int(np.count_nonzero(wrong.any(axis=(0, 3))))


def _picture_checks(case: ge.CaseResult, reference: ge.Reference, count: int) -> Iterator[ge.Check]:
    individual, instanced = (case[mode] for mode in MODES)
    yield ge.equal("identical", individual, instanced, "the same shaders get the same inputs")
    yield ge.at_most("centres", _wrong_centres(case, reference, count), 0, ONE_CODE)
    yield ge.close_image("image", individual, reference[f"image_{count}"], 1, ONE_CODE)


def _same_as_drawn(name: str, images: list[ge.Array], run: ge.Run, count: int) -> ge.Check:
    checked = run[f"n={count}"]["instanced"]
    reason = "timed work must leave the picture that was checked"
    return ge.all_of(name, (ge.equal(name, image, checked, reason) for image in images))


def _controls(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    count = COUNTS[0]
    stuck, unencoded = run["first_instance_zero"], run["no_srgb"]
    stuck_errors = _wrong_centres(stuck, reference, count)
    yield ge.Figure("first_instance_zero_centre_errors", stuck_errors)
    yield FIRST_INSTANCE_ZERO.control(
        _picture_checks(stuck, reference, count),
        signature=ge.equal("wrong centres", stuck_errors, count - 1, "only quad 0 is drawn"),
    )
    unencoded_errors = _wrong_centres(unencoded, reference, count)
    yield NO_SRGB.control(
        _picture_checks(unencoded, reference, count),
        signature=ge.equal("wrong centres", unencoded_errors, count, "every quad is too dark"),
    )


@dataclass(frozen=True)
class ModeTimes:
    """Milliseconds of one mode's samples in the order taken, without the warm-ups."""

    cpu: ge.Array
    wait: ge.Array
    gpu: ge.Array | None


def _time_findings(run: ge.Run) -> ge.Findings:
    """The five measured quantities, kept apart. No check asks for a speed-up."""
    shortened = run.software and run.record.scale == "quick"
    order, pairs = (
        (scene.SOFTWARE_DRAW_ORDER, scene.SOFTWARE_PAIRS)
        if shortened
        else (scene.DRAW_ORDER, scene.PAIRS)
    )
    draws = {count: run[f"samples,n={count}"].samples("draws") for count in COUNTS}
    uploads = {count: run[f"samples,n={count}"].samples("uploads") for count in COUNTS}
    for count in COUNTS:
        yield _valid(f"n={count}/draw_samples", draws[count], order)
        yield _valid(f"n={count}/upload_samples", uploads[count], scene.UPLOAD_ORDER)

    yield ge.Figure("samples_taken_per_mode", ROUNDS * pairs)
    for mode in MODES:
        yield from _draw_figures(mode, [_times(draws[n], mode, ROUNDS * pairs) for n in COUNTS])
    for name in scene.UPLOADS:
        for count, samples in uploads.items():
            taken = samples.encode_ns[samples.variant == name] / _NS_PER_MS
            yield ge.Figure(f"upload_median_ms_{count}_{name}", quantiles(taken)[1])
            yield ge.Figure(f"upload_samples_ms_{count}_{name}", taken)
    cpu_step = ge.clock_step(np.concatenate([samples.encode_ns for samples in draws.values()]))
    for clock, step in (("cpu", cpu_step), ("gpu", draws[COUNTS[-1]].clock_step_ns)):
        yield ge.Figure(f"{clock}_clock_step_ms", step and step / _NS_PER_MS)
    verdicts = [_verdict(run["batches"], quantity) for quantity in _QUANTITIES]
    if run.record.made_by.is_browser:
        frames = {mode: run["frames"][mode] for mode in MODES}
        before, after = (quantiles(intervals)[1] for intervals in frames.values())
        verdicts.append(f"the median frame interval goes from {before:.1f} to {after:.1f} ms")
        for mode, intervals in frames.items():
            yield ge.at_least(f"frames/{mode}", intervals, 0, "time does not run backwards")
            yield ge.Figure(f"frame_interval_ms_{mode}", quantiles(intervals))
    caveat = " A software adapter says nothing about a GPU." if run.software else ""
    comparisons = [run["batches"].comparison(quantity) for quantity in _QUANTITIES]
    # Strict and `check` take no times.
    if any(comparison.timing(*MODES).ratio for comparison in comparisons):
        answer = f"When {COUNTS[-1]:,} draws become one, {'; '.join(verdicts)}.{caveat}"
        yield ge.Answer(answer, rests_on=comparisons)


def _valid(name: str, samples: ge.Samples, order: list[str]) -> ge.Check:
    # WebGPU allows a GPU's timestamps to be zero or to run backwards, so only the CPU's count.
    spans = [samples.encode_ns, samples.wait_ns]
    reason = "the samples follow the protocol's order, and no CPU interval ends before it starts"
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
    interval = f"{timing.low:.3g} to {timing.high:.3g}"
    return f"{_QUANTITIES[quantity]} takes {timing.ratio:.3g} times as long ({interval})"


def quantiles(samples: ArrayLike) -> list[float]:
    """p10, median and p90, each the sorted sample at floor(p (n - 1)): no interpolation."""
    values = np.asarray(samples, np.float64)
    return [float(q) for q in np.quantile(values, [0.1, 0.5, 0.9], method="lower")]
