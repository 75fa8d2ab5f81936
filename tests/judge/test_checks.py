import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import gpu_evidence.api as ge
from gpu_evidence.judge.tally import Tally

MAKERS = [
    lambda values: ge.close("", values, 0, 1, ""),
    lambda values: ge.equal("", values, 0, ""),
    lambda values: ge.at_most("", values, 1, ""),
    lambda values: ge.at_least("", values, -1, ""),
]
GOOD, BAD = ge.holds("good", True, ""), ge.holds("bad", False, "")
SHORT = ge.equal("short", [1], [1, 2], "")


@pytest.mark.parametrize("make", MAKERS)
def test_no_check_passes_on_nothing_or_on_nan(make):
    assert make([0.0, 0.0]).passed
    assert not make([]).passed
    assert not make([0.0, np.nan]).passed


def test_a_short_result_is_not_broadcast_to_pass():
    assert "shape" in ge.close("", [1.0], [1.0, 1.0], 1, "").detail
    assert not ge.equal("", 1, [1, 1], "").passed
    assert not ge.all_of("", []).passed
    assert not ge.refuses("", {}, "").passed


def test_unsigned_values_do_not_wrap():
    assert ge.close("", np.uint8([0]), np.uint8([255]), 1, "").observed == 255


@given(arrays(float, array_shapes(), elements=st.floats(-2, 2)))
def test_close_names_the_first_bad_index_and_the_worst_error(values):
    check, bad = ge.close("", values, 0, 1, ""), np.argwhere(abs(values) > 1)
    assert check.observed == abs(values).max()
    assert check.passed == (not len(bad))
    assert check.passed or f"first at {bad[0].tolist()}: {values[tuple(bad[0])]}" in check.detail


def test_a_failed_image_leaves_three_pictures_and_a_mask_hides_only_its_pixels():
    expected = np.zeros((2, 2, 3), np.uint8)
    actual = expected.copy()
    actual[1, 0, 2] = 9
    pictures = {p.name: p.pixels() for p in ge.close_image("", actual, expected, 1, "").pictures}
    assert pictures["difference"].tolist() == [[0, 0], [255, 0]]
    assert (pictures["result"] == actual).all()
    assert ge.close_image("", actual, expected, 1, "", where=np.eye(2, dtype=bool)).passed
    assert not ge.close_image("", actual, expected, 1, "", where=np.zeros((2, 2), bool)).passed


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"rejected_by": ["bad"], "passes": ["good"], "signature": [GOOD]}, "pass"),
        ({"rejected_by": []}, "fail"),
        ({"rejected_by": ["good"]}, "fail"),
        ({"rejected_by": ["bad", "good"]}, "fail"),
        ({"rejected_by": ["short"]}, "fail"),
        ({"rejected_by": ["misspelt"]}, "fail"),
        ({"rejected_by": ["bad"], "passes": ["bad"]}, "fail"),
        ({"rejected_by": ["bad"], "signature": [BAD]}, "fail"),
    ],
)
def test_a_control_counts_only_when_its_own_checks_reject_it(options, verdict):
    tally = Tally("tiny", "quick")
    tally.hear(lambda: [ge.Control("bug", [GOOD, BAD, SHORT], **options)])
    assert tally.close().verdict == verdict
