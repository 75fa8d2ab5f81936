from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import support
from experiments.scheduling.controls import BUGS
from experiments.scheduling.plots import draw_map
from experiments.scheduling.reference import results_checksum
from experiments.scheduling.scene import LOSSLESS, SCHEDULERS, SWEEP, Workload
from experiments.scheduling.winners import LANES, Cell, break_even, idle_work

IDS = np.arange(1 << 14, dtype=np.uint32)


def test_every_backend_passes_and_catches_every_bug(summaries_of):
    _, *runs = summaries_of("scheduling").values()
    assert len(runs) == 3
    for summary in runs:
        assert {c["name"] for c in summary["controls"] if c["caught"]} == {bug.name for bug in BUGS}
        assert set(summary["figures"]["median_us"]) == {*SCHEDULERS, LOSSLESS}
        # A software adapter's times must not become a rule of thumb.
        assert "break_even" not in summary["figures"]
        assert "on 4 of 4 timed workloads" in summary["answer"]


def test_the_page_shows_one_checksum_for_every_sound_scheduler(page_of):
    page = page_of("scheduling")
    shown = page.get_by_role("figure", name="Checksum of all rays").get_by_role("paragraph")
    words = results_checksum(IDS, Workload("mirrors", len(IDS)).results(IDS))
    expected = "".join(f"{word:08x}" for word in words)
    for name in reversed(SCHEDULERS):
        page.get_by_label("Scheduler").select_option(name)
        support.idle(page)
        assert shown.inner_text() == expected
    assert page.get_by_role("figure", name="Mirror scene").is_visible()
    page.get_by_label("Plant a bug").check()
    support.idle(page)
    assert shown.inner_text() != expected


@given(st.integers(1, 12), st.floats(0, 1))
def test_idle_work_predicts_the_synthetic_scene(bounces, survival):
    workload = Workload("synthetic", len(IDS), bounces, survival)
    computed = np.minimum(workload.results(IDS)[:, 3] + 1, bounces)
    longest = computed.reshape(-1, LANES).max(axis=1)
    predicted = idle_work(replace(workload, work=16)) / 16
    assert longest.mean() / computed.mean() - 1 == pytest.approx(predicted, abs=0.2)


def test_break_even_finds_a_planted_threshold():
    pays = {workload: idle_work(workload) > 200 for workload in SWEEP["full"]}
    cut, right = break_even(pays)
    assert right == len(pays)
    assert {workload: idle_work(workload) > cut for workload in pays} == pays
    assert break_even(dict.fromkeys(SWEEP["full"], False)) is None


def test_the_map_labels_every_workload():
    figure = Figure()
    tie = Cell("refill", "scan", False, [1, 0.9, 1.1], False, [0.5, 0.4, 0.6])
    draw_map(dict.fromkeys(SWEEP["full"], tie), figure)
    labels = [text.get_text() for axes in figure.axes for text in axes.texts]
    assert labels == ["refill or\nscan\n0.50\n(0.40 to 0.60)"] * len(SWEEP["full"])


@pytest.mark.parametrize("bad", [{"rays": 0}, {"bounces": 64}, {"survival": 2}, {"work": 5}])
def test_impossible_workloads_are_refused(bad):
    with pytest.raises(ValueError, match=r"needs|steps of 16"):
        Workload(**{"scene": "synthetic", "rays": 8} | bad)
