import numpy as np
import pytest

import gpu_evidence.api as ge

OUTSIDE = [
    *("sqrt(-x)", "inverseSqrt(x - 2)", "log(x - 2)", "log2(-x)", "asin(x)", "acos(-x)"),
    *("acosh(x / 4)", "atanh(x / 2)", "atan2(x - 2, 0)", "pow(-x, 2)", "pow(x - 2, 0)"),
    *("normalize(vec2(x - 2)).y", "smoothstep(x, 2, 1)", "sqrt(vec2(x, -x)).y"),
    *("max(sqrt(-x), 0.0)", "(x - 2) * sqrt(-x)"),
]
INSIDE = {
    "select(0.0, sqrt(-x), -x >= 0.0)": 0,
    "sqrt(vec2(2 * x, -x)).x": 2,
    "pow(x - 2, 5)": 0,
    "atan2(x - 2, x)": 0,
    "normalize(vec2(x, 0)).x": 1,
    "smoothstep(1, 3, x)": 0.5,
    "f32(array<u32, u32(sqrt(4.0))>(1u, 2u)[1])": 2,
}


@pytest.fixture
def evaluate(shader_of, play):
    def evaluate_(expressions, x):
        stores = "".join(f"\ny[{len(x)} * {i} + l] = {each};" for i, each in enumerate(expressions))
        code = f"""@group(0) @binding(0) var<storage> given: array<f32>; \
            @group(0) @binding(1) var<storage, read_write> y: array<f32>; \
            @compute @workgroup_size({len(x)}) fn main(@builtin(local_invocation_index) l: u32) {{ \
            let x = given[l]; {stores} }}"""
        y = ge.Buffer(4 * len(x) * len(expressions))
        work = ge.Dispatch(ge.ComputePipeline(shader_of(code)), {0: ge.Buffer(x), 1: y}, 1)
        case, arrays = play([work, ge.Read("y", y, shape=(len(expressions), len(x)))])
        return arrays["y"], case.hazards

    return evaluate_


def test_outside_its_domain_a_built_in_is_wild_and_its_line_is_known(evaluate):
    values, hazards = evaluate(OUTSIDE, np.float32([2]))
    assert not np.isfinite(values).any()
    places = [hazard.place for hazard in hazards if hazard.kind == "domain"]
    assert places == [f"k.wgsl:{line}" for line in range(2, 2 + len(OUTSIDE))]


def test_a_wild_value_that_is_not_used_does_no_harm(evaluate):
    values, _ = evaluate(list(INSIDE), np.float32([2]))
    assert values.ravel().tolist() == pytest.approx(list(INSIDE.values()), abs=1e-6)


def test_sine_and_cosine_err_much_but_within_wgsls_bound(evaluate):
    x = np.linspace(-3.14, 3.14, 256, dtype=np.float32)
    values, _ = evaluate(["sin(x)", "cos(x)", "sin(x + 1000)"], x)
    errors = np.abs(values - [np.sin(x), np.cos(x), np.sin(x + 1000)]).max(axis=1)
    assert (errors[:2] > 2.0**-13).all()
    assert (errors[:2] <= 2.0**-11).all()
    assert errors[2] > 0.05


@pytest.mark.parametrize("power", [-3.0, 0.5, 2.0, 20.0])
def test_pow_errs_much_but_within_wgsls_bound(evaluate, power):
    x = np.geomspace(0.05, 20, 256, dtype=np.float32)
    (values,), _ = evaluate([f"pow(x, {power})"], x)
    logarithm = np.log2(x.astype(np.float64))
    ulp = np.abs(np.spacing(logarithm.astype(np.float32)))
    of_logarithm = np.where(np.abs(logarithm) <= 1, 2.0**-21, 3 * ulp)
    exponent = np.abs(power * logarithm)
    of_exponent = abs(power) * of_logarithm + np.spacing(exponent.astype(np.float32))
    allowed = np.log(2) * of_exponent + (3 + 2 * exponent) * 2.0**-23
    share = np.abs(values / x.astype(np.float64) ** power - 1) / allowed
    assert 0.25 < share.max() <= 1
