"""The article's statistics, for its own samples and for ours."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import gpu_evidence.api as ge

from .scene import CONDITIONS, MODES, PAIRS, WARMUP

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MS = 1e6


def read_article_pairs() -> ge.Array:
    """Condition x mode x pair, in ns."""
    with Path(__file__).with_name("wavefront-apple-pairs.csv").open() as file:
        rows = list(csv.DictReader(file))
    return np.array(
        [
            [[int(row[f"{mode}_ns"]) for row in rows if row["condition"] == name] for mode in MODES]
            for name in CONDITIONS
        ]
    )


def article_findings(pairs_ns: ge.Array) -> ge.Findings:
    yield ge.Figure("apple_clock_step_ns", ge.clock_step(pairs_ns))
    for condition, (scan, queue) in zip(CONDITIONS, pairs_ns, strict=True):
        table, name = ge.describe_pairs(scan / _MS, queue / _MS), f"apple_{_id(condition)}"
        yield ge.Figure(f"{name}_gpu_sum_ms", {"scan": table["first"], "queue": table["second"]})
        counts = {kind: table[kind] for kind in ("finite", "zero_over_zero", "positive_over_zero")}
        zeros = {"scan_zeros": table["first_zeros"], "queue_zeros": table["second_zeros"]}
        yield ge.Figure(f"{name}_counts", zeros | counts)
        yield ge.judge_pairs(f"the article's samples: {condition}", {"scan": scan, "queue": queue})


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
        if (passes := samples.pass_ns) is not None:
            in_order = samples.stamps[:, 1:] >= samples.stamps[:, :-1]
            yield ge.holds(f"{condition}/timestamps in order", in_order, "t0 <= t1 <= t2 <= t3")
            metrics |= {"stage_1": passes[:, 0], "stage_2": passes[:, 1], "gpu_sum": passes.sum(1)}
            sums_ns[condition] = _by_mode(samples, metrics["gpu_sum"])
            times = dict(zip(MODES, sums_ns[condition], strict=True))
        tables = {k: ge.describe_pairs(*_by_mode(samples, ns / _MS)) for k, ns in metrics.items()}
        yield ge.Figure(f"{_id(condition)}_ms", tables)
        yield ge.judge_pairs(f"{condition}/article's protocol", times, step_ns=step)
    if sums_ns:
        caption = (
            "The article's protocol: both stages' GPU time in each pair. Not a speed-up chart."
        )
        yield ge.Plot("pairs", caption, lambda figure: _plot_pairs(figure, sums_ns), (7, 4))


def _by_mode(samples: ge.Samples, values: ge.Array) -> list[ge.Array]:
    modes = samples.variant[len(WARMUP) :]
    return [values[len(WARMUP) :][modes == mode].reshape(PAIRS) for mode in MODES]


def _plot_pairs(figure: "Figure", sums_ns: Mapping[str, list[ge.Array]]) -> None:
    panels = figure.subplots(2, 2, sharex=True).ravel()
    for panel, (condition, by_mode) in zip(panels, sums_ns.items(), strict=True):
        for mode, marker, times in zip(MODES, "ox", by_mode, strict=True):
            panel.plot(times / _MS, marker, markersize=4, label=mode, clip_on=False)
        panel.set_title(condition, fontsize=10)
        panel.set_ylim(0, 1.15 * np.max(by_mode) / _MS or None)
    panels[0].legend(fontsize=8)
    figure.supxlabel("pair", fontsize=10)
    figure.supylabel("GPU sum (ms)", fontsize=10)


def _id(condition: str) -> str:
    return condition.replace("/", "_")
