"""Judges the reference against closed forms, and every readback of a run; then the times."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

import gpu_evidence.api as ge

from ..shared import mirrors
from . import scene
from .checks import CHECKS, Readback, accept
from .controls import judge_controls
from .plots import plot_pairs
from .scene import CONDITIONS, MODES, NS_PER_MS, RAYS, WARMUP, WIDTH


def judge_reference(reference: ge.Reference) -> ge.Findings:
    results, survivors = reference["results"], reference["survivors"]
    ids = np.arange(RAYS)
    yield ge.close("closed forms", results, _closed_forms(ids), 1e-12, "float64 rounding")
    left_half = ids[ids % WIDTH < WIDTH // 2]
    yield ge.equal("survivors", survivors, left_half, "the first mirror covers the left half")
    addresses = np.sort(scene.material_addresses("permuted"))
    yield ge.equal("addresses", addresses, ids, "no two rays may share a material's address")
    for name in scene.ORDERS:
        order = scene.thread_order(name, survivors)
        yield ge.equal(f"order/{name}", np.sort(order), ids, "each ray has exactly one thread")
        blocks = np.split(np.isin(order, survivors), range(scene.WORKGROUP, RAYS, scene.WORKGROUP))
        yield ge.Figure(f"mixed_workgroups_{name}", sum(b.any() and not b.all() for b in blocks))

    second_hits = np.count_nonzero(results[:, 3] == 2)
    yield ge.Figure("rays", len(results))
    yield ge.Figure("first_hits", len(survivors))
    yield ge.Figure("second_hits", second_hits)
    for ray in (0, 15, 64, 129):
        yield ge.Figure(f"ray_{ray}", results[ray])
    yield from article_findings(reference["article_pairs_ns"])
    yield ge.Picture(
        "reference", "The float64 reference", lambda: scene.display(scene.as_image(results))
    )
    yield ge.Answer(
        f"Of {len(results):,} rays, {len(survivors):,} need a second stage, and {second_hits:,} "
        "of those meet the second mirror."
    )


def _closed_forms(ids: ge.Array) -> ge.Array:
    row, column = np.divmod(ids, WIDTH)
    tint = mirrors.reflectances(ids, WIDTH)
    missed, banded = column >= 64, (row >= 32) & (row < 96)
    colour = np.where(banded[:, None], tint * mirrors.SECOND_REFLECTANCE, 0.125 * tint)
    colour[missed] = 0.125
    return np.column_stack([colour, np.where(missed, 0, np.where(banded, 2, 1))])


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    by_article = {"scan": "scan", "queue": "queue", "last": scene.MEASURED[-1]}
    modes = by_article | {f"batched/{mode}": mode for mode in MODES}
    readbacks = {(c, name): Readback.of(run[c], f"{name}/") for c in CONDITIONS for name in modes}
    for condition in CONDITIONS:
        accepted = [
            list(ge.under(name, accept(reference, readbacks[condition, name], mode)))
            for name, mode in modes.items()
        ]
        for check, results in zip(CHECKS, zip(*accepted, strict=True), strict=True):
            yield ge.all_of(f"{condition}/{check}", results)
    yield from ge.under("recovery", accept(reference, Readback.of(run["recovery"]), "queue"))

    shown, queue = run[CONDITIONS[0]]["image"], readbacks[CONDITIONS[0], "queue"].results
    yield ge.equal("page_image", shown, scene.as_image(queue), "the page shows what was checked")

    checked = [readback for (_, name), readback in readbacks.items() if name in by_article]
    queued = [readbacks[condition, "queue"] for condition in CONDITIONS]
    ids = [readback.queue[: len(reference["survivors"])] for readback in queued]
    error = max(readback.largest_error(reference) for readback in readbacks.values())
    yield ge.Figure("readbacks_checked", len(checked))
    yield ge.Figure("rays_checked", sum(len(readback.results[:RAYS]) for readback in checked))
    yield ge.Figure("counters_normal", queued[0].counts)
    yield ge.Figure("max_error", error)
    yield ge.Figure("queues_ascending", sum(np.array_equal(q, np.sort(q)) for q in ids))
    yield ge.Picture(
        "image", "The queue's image", lambda: scene.display(scene.as_image(queued[0].results))
    )
    faults = list(judge_controls(reference, run))
    yield from faults
    yield from protocol_findings({name: run[name].samples("protocol") for name in CONDITIONS})
    yield from _conclusion(run, error, [f for f in faults if isinstance(f, ge.Control)])


def _conclusion(run: ge.Run, error: float, controls: list[ge.Control]) -> ge.Findings:
    timings = batched_timings(run)
    ratios = queue_ratios(timings)
    yield ge.Figure("queue_over_scan", ratios and {"least": min(ratios), "most": max(ratios)})
    failed = [{check.name for check in control.checks if not check.passed} for control in controls]
    rejected = [names for names in failed if names]
    invisible = sum("values" not in names for names in rejected)
    agreement = f"to within {error:.1e}" if error else "exactly"
    speed = queue_verdict(timings) if queue_ratios(timings) else "This run has no usable times."
    if run.software:
        speed = "A software adapter cannot say which is faster on a GPU."
    yield ge.Answer(
        f"Scan and queue give the reference image {agreement}. {len(rejected)} of {len(controls)} "
        f"planted bugs are caught, {invisible} of them behind a perfect picture. {speed}",
        rests_on=[run[condition].comparison("batched") for condition in CONDITIONS],
    )


def article_findings(pairs_ns: ge.Array) -> ge.Findings:
    yield ge.Figure("apple_clock_step_ns", ge.clock_step(pairs_ns))
    for condition, (scan, queue) in zip(CONDITIONS, pairs_ns, strict=True):
        table, name = (
            ge.describe_pairs(scan / NS_PER_MS, queue / NS_PER_MS),
            f"apple_{_id(condition)}",
        )
        yield ge.Figure(f"{name}_gpu_sum_ms", {"scan": table["first"], "queue": table["second"]})
        counts = {kind: table[kind] for kind in ("finite", "zero_over_zero", "positive_over_zero")}
        zeros = {"scan_zeros": table["first_zeros"], "queue_zeros": table["second_zeros"]}
        yield ge.Figure(f"{name}_counts", zeros | counts)
        yield ge.judge_pairs(
            f"the article's samples: {condition}", {"scan": scan, "queue": queue}, quantity="gpu"
        )


def protocol_findings(protocols: Mapping[str, ge.Samples]) -> ge.Findings:
    """Conditions are never pooled, and no sample is dropped."""
    sums_ns: dict[str, list[ge.Array]] = {}
    stages = [s.pass_ns[len(WARMUP) :] for s in protocols.values() if s.pass_ns is not None]
    step = ge.clock_step(stages) if stages else None
    yield ge.Figure("clock_step_ns", step)
    yield ge.Figure(
        "warmup_records", sum(len(s.variant[: len(WARMUP)]) for s in protocols.values())
    )
    yield ge.Figure(
        "measured_samples", sum(len(s.variant[len(WARMUP) :]) for s in protocols.values())
    )
    for condition, samples in protocols.items():
        metrics: dict[str, ge.Array] = {"encode": samples.encode_ns, "wait": samples.wait_ns}
        metrics["encode_to_done"] = samples.encode_ns + samples.wait_ns
        times: dict[str, ge.Array | None] = dict.fromkeys(MODES)
        out_of_order = 0
        if (passes := samples.pass_ns) is not None:
            # The article expects t0 <= t1 <= t2 <= t3, but WebGPU lets passes overlap.
            stamps = samples.stamps[len(WARMUP) :]
            out_of_order = int((stamps[:, 1:] < stamps[:, :-1]).any(axis=1).sum())
            yield ge.Figure(f"{_id(condition)}_samples_out_of_order", out_of_order)
            metrics |= {"stage_1": passes[:, 0], "stage_2": passes[:, 1], "gpu_sum": passes.sum(1)}
            sums_ns[condition] = _by_mode(samples, metrics["gpu_sum"])
            times = dict(zip(MODES, sums_ns[condition], strict=True))
        tables = {
            k: ge.describe_pairs(*_by_mode(samples, ns / NS_PER_MS)) for k, ns in metrics.items()
        }
        yield ge.Figure(f"{_id(condition)}_ms", tables)
        timing = ge.judge_pairs(
            f"{condition}/article's protocol", times, step_ns=step, quantity="gpu"
        )
        if out_of_order:
            timing = ge.without_verdict(timing, "the stages' timestamps overlap or run backwards")
        yield timing
    if sums_ns:
        caption = (
            "The article's protocol: both stages' GPU time in each pair. Not a speed-up chart."
        )
        yield ge.Plot("pairs", caption, lambda figure: plot_pairs(figure, sums_ns), (5, 3.8))


def _by_mode(samples: ge.Samples, values: ge.Array) -> list[ge.Array]:
    modes = samples.variant[len(WARMUP) :]
    return [values[len(WARMUP) :][modes == mode].reshape(scene.PAIRS) for mode in MODES]


def _id(condition: str) -> str:
    return condition.replace("/", "_")


def batched_timings(run: ge.Run) -> list[ge.Timing]:
    return [run[name].comparison("batched").timing(*MODES) for name in CONDITIONS]


def queue_ratios(timings: list[ge.Timing]) -> list[float]:
    return [timing.ratio for timing in timings if timing.ratio]


def queue_verdict(timings: list[ge.Timing]) -> str:
    wording = {"same": "as fast as the scan", "inconclusive": "too close to call"}
    verdicts = Counter(wording.get(t.verdict, t.verdict) for t in timings).most_common()
    counted = " and ".join(f"{verdict} in {count}" for verdict, count in verdicts)
    ratios = queue_ratios(timings)
    sentence = f"The queue is {counted} of the {len(timings)} conditions."
    if ratios:
        sentence += f" It takes {min(ratios):.3f} to {max(ratios):.3f} times as long as the scan."
    return sentence
