"""Every render agrees with the CPU's within their noise."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared.colour import srgb_codes
from ..shared.speed import MEDIAN_US, median_us, speedup
from .checks import Estimate, pooled_tests, twin_checks, z_test
from .controls import BUGS
from .scene import CONTROL_SAMPLES, SAMPLES, SCENES, SCHEDULES, TILES, TIMED, WIDTH


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    for name in SCENES:
        yield from ge.under(f"{name}-twin", twin_checks(reference, name, run[f"{name}-twin"]))
    agreeing = 0
    for name in SCENES:
        found = list(_scene_checks(reference, run, name))
        agreeing += all(check.passed for check in found)
        yield from found
        image = Estimate.unpacked(run[f"{name}-megakernel"]["pixels"]).mean
        yield ge.Picture(name, f"{name}: the megakernel's image", partial(srgb_codes, image))
    for bug in BUGS:
        tiles = run[bug.name]["tiles"]
        yield bug.control(_tile_checks(reference, "mixed", tiles, WIDTH, CONTROL_SAMPLES))
    correctness = (
        f"In {agreeing} of {len(SCENES)} scenes both schedules give the same image, which matches"
        " the CPU's within the noise in every pixel."
    )
    yield from _speed(run, correctness)


def _scene_checks(reference: ge.Reference, run: ge.Run, scene: str) -> Iterator[ge.Check]:
    expected, timed = Estimate.unpacked(reference[scene]), run[f"{scene}-timed"]
    small = [run[f"{scene}-{schedule}"] for schedule in SCHEDULES]
    width, samples = TIMED[reference.scale]
    for schedule, case in zip(SCHEDULES, small, strict=True):
        yield z_test(f"{case.name}/pixels", Estimate.unpacked(case["pixels"]), expected)
        checks = _tile_checks(reference, scene, case["tiles"], WIDTH, SAMPLES[reference.scale])
        yield from ge.under(case.name, checks)
        count = timed[f"time/{schedule}/samples"]
        finished = ge.equal("after_timing", count, samples, "the timed render ran to its end")
        checks = _tile_checks(reference, scene, timed[schedule], width, samples)
        yield ge.all_of(f"{timed.name}/{schedule}", [*checks, finished])
    yield _same_paths(f"{scene}/same_paths", *(case["tiles"] for case in small))
    yield _same_paths(f"{timed.name}/same_paths", *(timed[schedule] for schedule in SCHEDULES))


def _tile_checks(
    reference: ge.Reference, scene: str, tiles: ge.Array, width: int, samples: int
) -> Iterator[ge.Check]:
    """`tiles` comes from `Renderer.read_cells`, after a render of that width and sample count."""
    yield ge.equal("samples", tiles[:, :, 0, 3], samples, "no pixel lost a sample")
    actual, expected = Estimate.unpacked(tiles), Estimate.unpacked(reference[scene]).pooled(TILES)
    # A few samples may miss the rare bright paths and so understate their own error. The same
    # estimator has the same variance, so the reference's error, rescaled, is a floor for it.
    floor = expected.error * WIDTH / width * np.sqrt(SAMPLES[reference.scale] / samples)
    yield from pooled_tests(Estimate(actual.mean, np.maximum(actual.error, floor)), expected)


def _same_paths(name: str, *tiles: ge.Array) -> ge.Check:
    first, second = map(Estimate.unpacked, tiles)
    gaps = np.abs(first.mean - second.mean) / np.maximum(first.error, 1e-30)
    return ge.at_most(
        name,
        np.median(gaps),
        0.1,
        "with the same random numbers only rounding diverts a rare path; with others the median"
        " tile would differ by 0.95 standard errors",
    )


def _speed(run: ge.Run, correctness: str) -> ge.Findings:
    """`correctness` is the first half of the answer."""
    times = {name: run[f"{name}-timed"].comparison("time") for name in SCENES}
    leads = {name: speedup(time, "megakernel", over="wavefront") for name, time in times.items()}
    yield ge.Figure(
        "megakernel_over_wavefront", leads, "the megakernel's speed over the wavefront's"
    )
    medians = {name: median_us(time) for name, time in times.items()}
    yield ge.Figure("median_us", medians, MEDIAN_US)
    rate = times["cornell"].time("megakernel").items_per_second
    if rate and all(leads.values()) and not run.software:
        yield ge.Answer(
            f"{correctness} In the Cornell box, a scene of eight shapes, the megakernel traces"
            f" {rate / 1e6:,.0f} million paths a second. There {_winner(times['cornell'])}."
            f" With mixed materials and longer paths, {_winner(times['mixed'])}.",
            rests_on=list(times.values()),
        )
    else:
        yield ge.Answer(f"{correctness} Which is faster shows only on a GPU.")


def _winner(time: ge.Comparison) -> str:
    for faster, slower in (SCHEDULES, SCHEDULES[::-1]):
        if time.timing(faster, slower).verdict == "slower":
            lead = speedup(time, faster, over=slower)
            return f"the {faster} is {lead:.2f} times as fast as the {slower}"
    return "neither schedule is clearly faster"


def judge_reference(reference: ge.Reference) -> ge.Findings:
    segments = {name: reference[f"{name}_segments"].sum() for name in SCENES}
    for name, scene in SCENES.items():
        image = Estimate.unpacked(reference[name]).mean
        yield ge.at_least(f"{name}/not_negative", image, 0, "light is only ever added")
        yield ge.holds(
            f"{name}/light_seen",
            image.max(axis=(0, 1)) >= np.array(scene.radiance),
            "some pixel lies wholly on the light",
        )
        yield ge.Figure(f"{name}_mean", image.mean())
        yield ge.Picture(name, f"{name}: the CPU's image", partial(srgb_codes, image))
    yield ge.Figure("segments_per_path", segments, "how many rays a path has on average")
    yield ge.Answer(
        f"A path has {segments['cornell']:.1f} segments on average in the Cornell box and"
        f" {segments['mixed']:.1f} in the mixed scene; the schedules' speeds show only on a GPU."
    )
