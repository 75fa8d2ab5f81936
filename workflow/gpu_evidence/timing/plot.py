"""A comparison as a small SVG: every raw sample, and each ratio's interval against the margin.

Written by hand because a sweep has dozens of these per target, and matplotlib would take a
fifth of a second and 15 KB for each.
"""

import math
from collections.abc import Iterator
from html import escape

import numpy as np

from ..evidence.summary import Interval
from .comparison import Comparison
from .sentences import ratio_texts
from .units import duration

_COLOURS = ("#3b82c4", "#e07b28", "#3a9d5d", "#c2477f", "#8b6bd1", "#b59a1f")
_GREY = "#858c96"
# One panel stands above the other, so that a phone shows both at their full size.
_LEFT, _TOP, _WIDTH, _HEIGHT = 58, 38, 286, 110
_LOWER, _LOWER_HEIGHT = _TOP + _HEIGHT + 28, 132
_LEGEND_LETTERS = 48
SVG_SIZE = (_LEFT + _WIDTH + 6, _LOWER + _LOWER_HEIGHT + 22)


def comparison_svg(comparison: Comparison) -> str | None:
    if comparison.spans(0) is None:
        return None
    parts = "".join([*_samples(comparison), *_intervals(comparison)])
    size = 'width="{0}" height="{1}" viewBox="0 0 {0} {1}"'.format(*SVG_SIZE)
    style = f'font-family="sans-serif" font-size="11" fill="{_GREY}" stroke-linecap="round"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{parts}</svg>\n'


def _samples(comparison: Comparison) -> Iterator[str]:
    spans = {arm: comparison.spans(arm) for arm in range(len(comparison.variants))}
    arms = [arm for arm, each in spans.items() if each is not None]
    times = np.array([spans[arm] for arm in arms]) / comparison.repeats
    low, high = times.min(), times.max()
    rows = np.rint(_TOP + 4 + (_HEIGHT - 8) * (high - times) / (high - low or 1)).astype(int)
    columns = np.rint(np.linspace(_LEFT + 5, _LEFT + _WIDTH - 5, times.shape[1])).astype(int)
    yield _frame(_TOP, _HEIGHT)
    legend, letters = ["", ""], 0
    for arm, heights in zip(arms, rows, strict=True):
        dots = "".join(f"M{x} {y}h0" for x, y in zip(columns, heights, strict=True))
        yield f'<path d="{dots}" stroke="{_colour(arm)}" stroke-width="4" opacity=".8"/>'
        name = comparison.variants[arm]
        letters += len(name) + 3
        line = 1 if letters > _LEGEND_LETTERS else 0
        legend[line] += f'<tspan fill="{_colour(arm)}">● {_plain(name)} </tspan>'
    for y, words in zip((_TOP - 8, _TOP - 23), filter(None, reversed(legend)), strict=False):
        yield f'<text x="{_LEFT}" y="{y}">{words}</text>'
    yield _text(_LEFT - 4, _TOP + 9, duration(high), "end")
    yield _text(_LEFT - 4, _TOP + _HEIGHT, duration(low), "end")
    rounds = f"{times.shape[1]} rounds; time per repeat in batches of {comparison.repeats}"
    yield _text(_LEFT + _WIDTH / 2, _TOP + _HEIGHT + 16, rounds, "middle")


def _intervals(comparison: Comparison) -> Iterator[str]:
    timings = comparison.timings()
    rows: list[tuple[str, str, Interval]] = [
        (_colour(arm), t.variants[-1].name, Interval(t.ratio, t.low, t.high))
        for arm, t in enumerate(timings, 1)
        if t.ratio and t.low and t.high
    ]
    rows += [(_GREY, "A/A", timings[0].aa)] if timings[0].aa else []
    yield _frame(_LOWER, _LOWER_HEIGHT)
    if not rows:
        yield _text(_LEFT + _WIDTH / 2, _LOWER + _LOWER_HEIGHT / 2, "no verdict", "middle")
        return
    margin = math.log1p(comparison.margin)
    ends = [math.log(end) for *_, interval in rows for end in (interval.low, interval.high)]
    low, high = min(*ends, -2 * margin), max(*ends, 2 * margin)

    def x(log_ratio: float) -> int:
        return round(_LEFT + 12 + (_WIDTH - 24) * (log_ratio - low) / (high - low))

    band = f'x="{x(-margin)}" y="{_LOWER}" width="{max(x(margin) - x(-margin), 1)}"'
    yield f'<rect {band} height="{_LOWER_HEIGHT}" opacity=".25"/>'
    for index, (colour, name, interval) in enumerate(rows):
        y = round(_LOWER + _LOWER_HEIGHT * (index + 0.75) / len(rows))
        start, middle, end = (x(math.log(v)) for v in (interval.low, interval.ratio, interval.high))
        yield f'<path d="M{start} {y}H{end}" stroke="{colour}" stroke-width="2"/>'
        yield f'<circle cx="{middle}" cy="{y}" r="3.5" fill="{colour}"/>'
        numbers = "{}: {} ({} to {})".format(
            name, *ratio_texts(interval.ratio, interval.low, interval.high)
        )
        yield _text(_LEFT + 6, y - 6, numbers, "start")
    caption = (
        f"times as long as {comparison.variants[0]}; the band is ±{100 * comparison.margin:g}%"
    )
    yield _text(_LEFT + _WIDTH, _LOWER + _LOWER_HEIGHT + 16, caption, "end")


def _colour(arm: int) -> str:
    return _COLOURS[arm % len(_COLOURS)]


def _frame(top: int, height: int) -> str:
    box = f'x="{_LEFT}" y="{top}" width="{_WIDTH}" height="{height}"'
    return f'<rect {box} fill="none" stroke="{_GREY}" opacity=".5"/>'


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{_plain(words)}</text>'


def _plain(words: str) -> str:
    return escape("".join(filter(str.isprintable, words)))
