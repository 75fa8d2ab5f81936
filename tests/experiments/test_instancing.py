import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shown
from experiments.instancing.judge import quantiles
from experiments.instancing.plan import calls
from experiments.instancing.scene import DRAW_ORDER, UPLOAD_ORDER
from gpu_evidence.program.render_passes import _direct_draws


def test_run_keeps_the_quantities_apart_and_catches_both_controls(summaries_of):
    summaries = dict(summaries_of("instancing"))
    assert summaries.pop("reference")["figures"]["covered_pixels"] == [135424, 147456, 147456]
    assert summaries
    for target, summary in summaries.items():
        assert {c["name"]: set(c["rejected_by"]) for c in summary["controls"]} == {
            "first_instance_zero": {"identical", "centres", "image"},
            "no_srgb": {"centres", "image"},
        }
        figures = summary["figures"]
        assert figures["first_instance_zero_centre_errors"] == 63
        if target.startswith("strict"):
            assert not summary["timings"]
            continue
        assert {timing["quantity"] for timing in summary["timings"]} == {"gpu", "encode"}
        for quantity in ("cpu", "completion_wait", "gpu"):
            assert len(figures[f"{quantity}_median_ms_individual"]) == 3
        assert len(figures["upload_samples_ms_4096_many_calls"]) == 5
        assert ("frame_interval_ms_instanced" in figures) == target.startswith("chrome")


def test_page_previews_each_count_and_runs_the_control(page_of):
    page = page_of("instancing")
    for count, mode, width in (("1024", "individual", 12), ("4096", "instanced", 6)):
        shown.choose(page, "Quads", count)
        shown.choose(page, "Mode", mode)
        lit = shown.canvas(page, "quads")[4].any(axis=-1)
        assert lit[: 512 // int(int(count) ** 0.5)].sum() == width
    shown.press(page, "Run the planted bug")
    assert shown.text(page, "Planted bug") == "63 of 64 quads have the wrong centre."
    assert page.inner_text("#said") == "Planted bug: 63 of 64 quads have the wrong centre."


def test_pairs_alternate_within_and_between_rounds():
    leaders = DRAW_ORDER[16::2]
    assert len(leaders) == 60
    assert leaders[:3] == ["individual", "instanced", "individual"]
    assert leaders[12:14] == ["instanced", "individual"]
    assert UPLOAD_ORDER[::2] == ["one_call", "many_calls"] * 2 + ["one_call"]


def test_quantiles_reproduce_the_published_uploads():
    assert quantiles([0.4, 0.4, 0.2, 0.2, 0.3]) == [0.2, 0.3, 0.4]
    assert quantiles([0, 0.1, 0, 0, 0]) == [0, 0, 0]


@given(st.lists(st.floats(0, 1e3), min_size=1, max_size=60))
def test_quantiles_are_samples_at_the_floored_index(samples):
    ordered = sorted(samples)
    expected = [ordered[int(share * (len(samples) - 1))] for share in (0.1, 0.5, 0.9)]
    assert quantiles(samples) == pytest.approx(expected, abs=0)


@given(st.lists(st.tuples(st.sampled_from([3, 6]), st.integers(0, 3)), min_size=1, max_size=12))
def test_joining_draw_calls_into_runs_keeps_every_call_in_order(draws):
    rows = [(vertices, 1, 0, first) for vertices, first in draws]
    joined = _direct_draws("pass", np.array(rows), indexed=False)
    made = [(*c.args[:3], c.args[3] + n) for c in joined for n in range(c.count)]
    assert made == rows


def test_individual_draws_are_one_run():
    (run,) = _direct_draws("pass", calls("individual", 64), indexed=False)
    assert (run.args, run.count, run.strides) == ([6, 1, 0, 0], 64, [0, 0, 0, 1])
