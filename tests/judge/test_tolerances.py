import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpu_evidence.api as ge


def passes(actual, expected, tolerance):
    return ge.close("values", actual, expected, tolerance, "a reason").passed


@given(st.sampled_from([np.float16, np.float32]), st.floats(1e-3, 1e4), st.sampled_from([-1, 1]))
def test_one_ulp_reaches_the_next_float_and_no_further(dtype, size, sign):
    expected = dtype(sign * size)
    one = np.nextafter(expected, dtype(sign * np.inf))
    two = np.nextafter(one, dtype(sign * np.inf))
    assert passes(one, float(expected), ge.ulps(1))
    assert not passes(two, float(expected), ge.ulps(1))
    assert passes(np.float64(one), float(expected), ge.ulps(1, dtype))
    assert not passes(np.float64(one), float(expected), ge.ulps(1))


def test_a_subnormal_may_be_flushed_to_zero():
    assert passes(np.float32(0), 1e-40, ge.ulps(1))
    assert not passes(np.float32(0), 1e-37, ge.ulps(1))


def test_a_relative_limit_goes_by_magnitude_and_adds_to_others():
    assert passes([-101, 1.01, 0], [-100, 1, 0], ge.relative(0.011))
    assert not passes([-100, 1.02], [-100, 1], ge.relative(0.011))
    assert not passes(1e-9, 0, ge.relative(0.5))
    limit = np.array([0.25]) + ge.relative(0.5) + ge.ulps(2, "float16")
    assert ge.close("values", [1.0], [1.0], limit, "").limit == 0.75 + 2 * 2**-10


def test_an_expected_infinity_is_met_only_by_itself():
    expected = np.array([-np.inf, 1])
    for limit in (0.1, ge.ulps(1), ge.relative(0.1), 0.1 * abs(expected)):
        assert passes(expected.astype(np.float32), expected, limit)
        for wrong in (np.inf, -3e38, np.nan):
            assert not passes(np.float32([wrong, 1]), expected, limit)
    assert not passes([1.0], [np.nan], ge.relative(0.1))


def test_a_masked_image_keeps_the_ulps_of_its_own_type():
    expected, where = np.full((2, 2), 0.1), np.eye(2, dtype=bool)
    image = np.where(where, expected, 9).astype(np.float32)
    assert ge.close_image("image", image, expected, ge.ulps(1), "", where=where).passed


def test_ulps_of_integers_or_of_two_types_are_refused():
    with pytest.raises(TypeError, match="counts ULPs, which uint32"):
        passes(np.uint32([1]), [1], ge.ulps(1))
    with pytest.raises(ValueError, match="two different types"):
        ge.ulps(1, "float16") + ge.ulps(1)
