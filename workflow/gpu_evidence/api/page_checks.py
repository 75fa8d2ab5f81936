"""The stock judge of an existing page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ..evidence.record import FAILURE_SCREENSHOT, WALKTHROUGH_CASE
from .baselines import baseline_files, baseline_folder, read_baseline
from .checks import absolute_error, at_least, at_most, close, close_image, equal
from .findings import Check, Findings, Picture
from .resources import Array
from .results import Reference, Run
from .shaders import experiment_folder
from .tolerances import Tolerance, allowed_error
from .walkthrough import SECOND_VISIT

MATCHES_BASELINE = " matches its baseline"
SAME_CALLS = " comes from the same calls again"

_MOST_TIES = 0.001
_DRAWS = "one flat colour is what a page shows when it only clears"
_REPEATS = "chance and the clock are fixed, so a second visit has to give the same"
_AGREES = "only variants that give the same are worth comparing"
_BASELINE = "one adapter draws one page alike. If the change is meant, run `gpu-evidence accept`"


@dataclass(frozen=True)
class _Limits:
    tolerance: float | Tolerance = 0
    stray: float = 0

    def same(self, name: str, actual: Array | None, expected: Array | None, reason: str) -> Check:
        if actual is None or expected is None:
            return _lacking(name, reason, "only one of the two has this capture")
        check = same_capture(name, actual, expected, reason, self.tolerance)
        if not self.stray or check.vacuous:
            return check
        allowed = allowed_error(name, self.tolerance, actual, expected)
        near = absolute_error(actual, expected) <= allowed
        share = at_most(name, 1 - near.mean(), self.stray, reason)
        if share.passed:
            return share
        return replace(share, detail=check.detail, pictures=check.pictures)


def page_checks(
    reference: Reference, run: Run, *, tolerance: float | Tolerance = 0, stray: float = 0
) -> Findings:
    """The default judge of a walkthrough. A judge of your own can `yield from` it.

    It checks that each picture shows something, comes again at a second visit and matches its
    baseline, and that timed variants agree with the first. Two captures count as the same if they
    are within `tolerance` of each other, in all but the share `stray` of their values.
    """
    if not 0 <= stray < 1:
        raise ValueError(f"stray is a share from 0 to under 1, not {stray}")
    limits, pictures = _Limits(tolerance, stray), captured_pictures(run)
    for name, picture in pictures.items():
        yield Picture(name, name, partial(_display, picture))
        yield _draws(name, picture, opaque=any(name in case.opaque for case in run.record.cases))
    if not pictures:
        yield from _computes(run)
    if run.record.made_by.is_browser:
        yield from _repeats(run, limits)
        yield from _matches_baseline(run, limits)
        yield from _variants_agree(run, limits)


def lacks_baseline(run: Run) -> bool:
    """Whether the run has pictures that `accept` could keep. It reads no capture."""
    if not run.record.made_by.is_browser or not _pictures(run):
        return False
    folder = _baseline_folder(run)
    return not (folder and baseline_files(folder))


def with_baseline(findings: Findings, run: Run) -> Findings:
    """A baseline that was accepted holds, whichever judge the experiment has."""
    compared = False
    for finding in findings:
        compared |= isinstance(finding, Check) and finding.name.endswith(MATCHES_BASELINE)
        yield finding
    if not compared and run.record.made_by.is_browser:
        yield from _matches_baseline(run, _Limits())


def captured_pictures(run: Run) -> dict[str, Array]:
    """Those of the first visit. No other capture has three axes."""
    return {name: run[WALKTHROUGH_CASE][name] for name in _pictures(run)}


def _pictures(run: Run) -> list[str]:
    return [
        name
        for name in _captured(run)
        if run.arrays[f"{WALKTHROUGH_CASE}/{name}"].ndim > 2
        and name != FAILURE_SCREENSHOT
        and not name.endswith(SECOND_VISIT)
    ]


def _captured(run: Run, prefix: str = "") -> list[str]:
    """The names that start with the prefix, without it."""
    prefix = f"{WALKTHROUGH_CASE}/{prefix}"
    return [key.removeprefix(prefix) for key in sorted(run.arrays) if key.startswith(prefix)]


def _comparisons(run: Run) -> dict[str, list[str]]:
    """The variants of each."""
    timings = (item for case in run.record.cases for item in case.timed.items())
    return {name: [variant.name for variant in timed.variants] for name, timed in timings}


def unlike_the_first(picture: Array, *, opaque: bool) -> int:
    """How many texels look different from the first."""
    texels = picture.reshape(-1, picture.shape[-1])[:, : 3 if opaque else None]
    return int(np.count_nonzero((texels != texels[0]).any(axis=1)))


def _draws(name: str, picture: Array, *, opaque: bool) -> Check:
    check = at_least(f"{name} draws something", unlike_the_first(picture, opaque=opaque), 1, _DRAWS)
    if check.passed:
        return check
    detail = f"all is {picture.reshape(-1, picture.shape[-1])[0].tolist()}"
    if unlike_the_first(picture, opaque=False):
        detail += ", but for the alpha, which an opaque canvas does not show"
    return replace(check, detail=detail)


def _computes(run: Run) -> Iterator[Check]:
    """For a page without pictures."""
    names = [name for case in run.record.cases for name in case.read_from_gpu]
    for comparison in _comparisons(run):
        names += [f"{comparison}/{name}" for name in _captured(run, f"{comparison}/")]
    names = [name for name in dict.fromkeys(names) if not name.endswith(SECOND_VISIT)]
    if not names:
        yield _lacking("draws something", _DRAWS, "no picture and no buffer was captured")
    for name in names:
        filled = np.count_nonzero(run[WALKTHROUGH_CASE][name])
        yield at_least(f"{name} holds something", filled, 1, "a buffer starts as zeros")


def _repeats(run: Run, limits: _Limits) -> Iterator[Check]:
    page = run[WALKTHROUGH_CASE]
    again = [name for name in _captured(run) if name.endswith(SECOND_VISIT)]
    # Timed variants are each loaded afresh, and are held to one another.
    if not (again or page.errors or _comparisons(run)):
        yield _lacking("repeats itself", _REPEATS, "the walkthrough needs twice=True")
    for second in again:
        name = second.removesuffix(SECOND_VISIT)
        check = limits.same(f"{name} repeats itself", page[second], page[name], _REPEATS)
        exact = limits == _Limits()
        yield _unless_by_atomics(name, check, run) if exact and not check.passed else check


def _unless_by_atomics(name: str, failed: Check, run: Run) -> Check:
    """A page that gave the GPU the very same work twice has done all that it can."""
    recording, page = run.record.recording, run[WALKTHROUGH_CASE]
    if failed.vacuous or not (
        recording and recording.repeated and name in recording.ordered_by_atomics
    ):
        return failed
    reason = f"{recording.ordered_by_atomics[name]} uses what an atomic returns"
    if may_be_order_alone(page[name + SECOND_VISIT], page[name]):
        reason += ", which is left to chance"
        return Check(name + SAME_CALLS, True, 0, 0, reason, detail=failed.detail)
    advice = f"{reason}. If that may change so much, give page_checks a tolerance or stray."
    return replace(failed, detail=f"{failed.detail}\n{advice}")


def may_be_order_alone(one: Array, other: Array) -> bool:
    """A buffer has the same values in other places, or few values differ, as where depths tie."""
    if one.ndim == 1 and np.array_equal(np.sort(one), np.sort(other)):
        return True
    return bool(np.mean(one != other) <= _MOST_TIES)


def _baseline_folder(run: Run) -> Path | None:
    experiment = experiment_folder.get()
    return baseline_folder(experiment, run.record) if experiment else None


def _matches_baseline(run: Run, limits: _Limits) -> Iterator[Check]:
    if (folder := _baseline_folder(run)) and (accepted := read_baseline(folder)):
        pictures = captured_pictures(run)
        for name in sorted(accepted | pictures):
            pair = pictures.get(name), accepted.get(name)
            yield limits.same(name + MATCHES_BASELINE, *pair, _BASELINE)


def _variants_agree(run: Run, limits: _Limits) -> Iterator[Check]:
    def outputs(prefix: str) -> dict[str, Array]:
        return {name: run[WALKTHROUGH_CASE][prefix + name] for name in _captured(run, prefix)}

    for comparison, (first, *others) in _comparisons(run).items():
        expected = outputs(f"{comparison}/{first}/")
        for variant in others:
            actual = outputs(f"{comparison}/{variant}/")
            for name in sorted(expected | actual):
                title = f"{comparison}/{variant}/{name} agrees with {first}"
                yield limits.same(title, actual.get(name), expected.get(name), _AGREES)


def same_capture(
    name: str, actual: Array, expected: Array, reason: str, tolerance: float | Tolerance = 0
) -> Check:
    if actual.shape != expected.shape:
        return _resized(name, actual, expected, reason)
    if actual.ndim > 1:
        pictures = _stacked(actual), _stacked(expected)
        return close_image(name, *pictures, tolerance, reason, display=_display)
    if tolerance == 0:
        return equal(name, actual, expected, reason)
    return close(name, actual, expected, tolerance, reason)


def _lacking(name: str, reason: str, detail: str) -> Check:
    return Check(name, False, None, 0, reason, detail=detail, vacuous=True)


def _resized(name: str, actual: Array, expected: Array, reason: str) -> Check:
    sides = {"result": actual, "reference": expected}
    pictures = [Picture(n, n, partial(_display, a)) for n, a in sides.items() if a.ndim > 2]
    check = _lacking(name, reason, f"shape {actual.shape}, expected {expected.shape}")
    return replace(check, pictures=pictures)


def _stacked(picture: Array) -> Array:
    """Layers one below the other."""
    return picture.reshape(-1, *picture.shape[-2:])


def _display(picture: Array) -> Array:
    """Without alpha, which an opaque canvas ignores."""
    colours = _stacked(picture)
    colours = colours[..., :3] if colours.shape[-1] > 2 else colours[..., 0]
    if colours.dtype == np.uint8:
        return colours
    values = np.nan_to_num(colours.astype(float), posinf=0, neginf=0)
    white = 1 if colours.dtype.kind == "f" else max(values.max(), 1)
    return np.asarray(np.round(255 * np.clip(values / white, 0, 1)), np.uint8)
