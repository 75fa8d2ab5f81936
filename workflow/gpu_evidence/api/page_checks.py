"""The stock judge of an existing page."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..evidence.record import FAILURE_SCREENSHOT, WALKTHROUGH_CASE
from .baselines import baseline_folder, read_baseline
from .checks import at_least, at_most, close, close_image, equal
from .findings import Check, Figure, Findings, Picture
from .resources import Array
from .results import Reference, Run
from .shaders import experiment_folder
from .tolerances import Tolerance, allowed_error
from .walkthrough import SECOND_VISIT

_DRAWS = "one flat colour is what a page shows when it only clears"
_REPEATS = "chance and the clock are fixed, so a second visit has to give the same"
_AGREES = "only variants that give the same are worth comparing; see `tolerance` and `stray`"
_BASELINE = "one adapter draws one page alike. If the change is meant, run `gpu-evidence accept`"


def page_checks(
    reference: Reference, run: Run, *, tolerance: float | Tolerance = 0, stray: float = 0
) -> Findings:
    """Each captured picture shows something, comes again, and equals its baseline if it has one.

    Timed variants have to agree with the first to within `tolerance`, in all but the share `stray`
    of their values.
    """
    pictures = captured_pictures(run)
    for name, picture in pictures.items():
        yield Picture(name, name, partial(_display, picture))
    yield from picture_checks(run)
    if run.record.made_by.is_browser:
        yield from _matches_baseline(run, pictures)
    for name, outputs in _variants_outputs(run).items():
        yield from _agree(name, outputs, tolerance, stray)


def picture_checks(run: Run) -> Iterator[Check]:
    """What has to hold before a picture can be a baseline."""
    pictures = captured_pictures(run)
    if not pictures:
        yield from _computes(run)
    for name, picture in pictures.items():
        texels = picture.reshape(-1, picture.shape[-1])
        others = np.count_nonzero((texels != texels[0]).any(axis=1))
        check = at_least(f"{name} draws something", others, 1, _DRAWS)
        yield check if check.passed else replace(check, detail=f"all is {texels[0].tolist()}")
    if run.record.made_by.is_browser:
        yield from _repeats(run)


def captured_pictures(run: Run) -> dict[str, Array]:
    """Those of the first visit. Any other capture has one axis."""
    page, prefix = run[WALKTHROUGH_CASE], f"{WALKTHROUGH_CASE}/"
    names = (key.removeprefix(prefix) for key in sorted(run.arrays) if run.arrays[key].ndim > 2)
    return {n: page[n] for n in names if n != FAILURE_SCREENSHOT and not n.endswith(SECOND_VISIT)}


def _computes(run: Run) -> Iterator[Check]:
    """For a page without pictures."""
    read = (name for case in run.record.cases for name in case.read_from_gpu)
    names = [name for name in read if not name.endswith(SECOND_VISIT)]
    for comparison, outputs in _variants_outputs(run).items():
        names += [f"{comparison}/{v}/{name}" for v, some in outputs.items() for name in some]
    if not names:
        yield _lacking("draws something", _DRAWS, "no picture and no buffer was captured")
    for name in dict.fromkeys(names):
        filled = np.count_nonzero(run[WALKTHROUGH_CASE][name])
        yield at_least(f"{name} holds something", filled, 1, "a buffer starts as zeros")


def _repeats(run: Run) -> Iterator[Check]:
    page, prefix = run[WALKTHROUGH_CASE], f"{WALKTHROUGH_CASE}/"
    again = [key.removeprefix(prefix) for key in sorted(run.arrays) if key.endswith(SECOND_VISIT)]
    # Timed variants are each loaded afresh, and are held to one another.
    if not (again or page.errors or _variants_outputs(run)):
        yield _lacking("repeats itself", _REPEATS, "the walkthrough needs twice=True")
    for second in again:
        name = second.removesuffix(SECOND_VISIT)
        yield same_capture(f"{name} repeats itself", page[second], page[name], _REPEATS)


def _matches_baseline(run: Run, pictures: dict[str, Array]) -> Findings:
    experiment = experiment_folder.get()
    accepted = read_baseline(baseline_folder(experiment, run.record)) if experiment else {}
    if pictures and not accepted:
        how = f"`gpu-evidence accept {run.record.experiment}` stores one"
        yield Figure("baseline", f"none for {run.record.target}, so a change goes unseen; {how}")
        return
    for name in sorted(accepted | pictures):
        title = f"{name} matches its baseline"
        if name not in pictures:
            yield _lacking(title, _BASELINE, "it was not captured")
        elif name not in accepted:
            yield _lacking(title, _BASELINE, "the baseline has no such picture")
        else:
            yield same_capture(title, pictures[name], accepted[name], _BASELINE)


def _variants_outputs(run: Run) -> dict[str, dict[str, dict[str, Array]]]:
    """By comparison, variant and capture."""

    def under(prefix: str) -> dict[str, Array]:
        names = (key.partition("/")[2] for key in sorted(run.arrays))
        page = run[WALKTHROUGH_CASE]
        return {name.removeprefix(prefix): page[name] for name in names if name.startswith(prefix)}

    return {
        name: {variant.name: under(f"{name}/{variant.name}/") for variant in timed.variants}
        for case in run.record.cases
        for name, timed in case.timed.items()
    }


def _agree(
    comparison: str,
    outputs: dict[str, dict[str, Array]],
    tolerance: float | Tolerance,
    stray: float,
) -> Iterator[Check]:
    (first, expected), *others = outputs.items()
    for variant, actual in others:
        for name in sorted(expected | actual):
            title = f"{comparison}/{variant}/{name} agrees with {first}"
            if name not in actual or name not in expected:
                yield _lacking(title, _AGREES, "only one of them has it")
                continue
            ours, theirs = actual[name], expected[name]
            check = same_capture(title, ours, theirs, _AGREES, tolerance)
            if stray and not check.vacuous:
                allowed = allowed_error(title, tolerance, ours, theirs)
                near = (ours == theirs) | (np.abs(ours.astype(float) - theirs) <= allowed)
                share = at_most(title, 1 - near.mean(), stray, _AGREES)
                check = share if share.passed else replace(share, pictures=check.pictures)
            yield check


def same_capture(
    name: str, actual: Array, expected: Array, reason: str, tolerance: float | Tolerance = 0
) -> Check:
    if actual.shape != expected.shape:
        return _lacking(name, reason, f"shape {actual.shape}, expected {expected.shape}")
    if actual.ndim > 1:
        pictures = _stacked(actual), _stacked(expected)
        return close_image(name, *pictures, tolerance, reason, display=_display)
    if tolerance == 0:
        return equal(name, actual, expected, reason)
    return close(name, actual, expected, tolerance, reason)


def _lacking(name: str, reason: str, detail: str) -> Check:
    return Check(name, False, None, 0, reason, detail=detail, vacuous=True)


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
