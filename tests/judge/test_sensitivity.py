"""The judge is given spoiled readbacks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

import gpu_evidence.api as ge
from gpu_evidence.evidence.record import Adapter, CaseRecord, Record, Timed, TimedVariant
from gpu_evidence.judge.sensitivity import sensitivity_findings
from gpu_evidence.judge.spoils import SPOILS
from gpu_evidence.judge.stream import checks_of

RAMP = np.arange(1, 65, dtype=np.float32)


def spoil(judge, readbacks, cases=None):
    """Returns the check "checks can fail", and the remarks as text."""
    cases = cases or [CaseRecord(name) for name in {key.split("/")[0] for key in readbacks}]
    adapter = Adapter("none", True)
    record = Record(
        experiment="x", sources="", scale="quick", backend="wgpu", adapter=adapter, cases=cases
    )
    remarks = []
    (check,) = sensitivity_findings(
        lambda run: checks_of(lambda: judge(run), [], controls=True),
        ge.Run(record, readbacks),
        remarks,
    )
    return check, [str(remark) for remark in remarks]


def exact(values, expected=RAMP):
    return ge.equal("values", values, expected, "exact")


def test_a_case_whose_check_is_not_yielded_fails():
    def judge(run):
        yield exact(run["checked"]["y"])
        exact(run["forgotten"]["y"])
        yield ge.Figure("reciprocal", 1 / float(run["forgotten"]["y"][0]))
        yield ge.equal("size", run["forgotten"]["y"].size, 64, "says nothing of the values")

    check, remarks = spoil(judge, {"checked/y": RAMP, "forgotten/y": RAMP})
    assert (check.passed, check.observed, remarks) == (False, 1, [])
    assert "the readbacks of forgotten are spoiled" in check.detail


def test_a_timed_variant_needs_a_check_of_its_own_and_its_times_need_none():
    timed = {"speed": Timed([TimedVariant("old"), TimedVariant("new")], margin=0.01)}
    readbacks = {"a/b/speed": RAMP, "a/b/speed/old/y": RAMP, "a/b/speed/new/y": RAMP}

    def judge(run):
        yield exact(run["a/b"]["speed/old/y"])
        exact(run["a/b"]["speed/new/y"])

    check, remarks = spoil(judge, readbacks, [CaseRecord("a"), CaseRecord("a/b", timed=timed)])
    assert (check.observed, remarks) == (1, [])
    assert "a/b/speed/new are" in check.detail


def test_a_single_unchecked_readback_is_listed():
    check, remarks = spoil(lambda run: [exact(run["a"]["y"])], {"a/y": RAMP, "a/extra": RAMP})
    assert check.passed
    assert remarks == ["a/extra: not checked: no check fails when it is spoiled"]


def test_a_limit_that_lets_half_pass_is_named():
    def judge(run):
        yield ge.close("textbook", run["a"]["y"], RAMP + 0.25, 40, "a loose bound")

    check, remarks = spoil(judge, {"a/y": RAMP})
    assert check.passed
    assert remarks == [
        "a/y: wide limit: half of every value passes textbook, which allows 40 and saw 0.25"
    ]


NOISE = np.random.default_rng(0).normal(size=4096).astype(np.float32)


def asserts(y):
    np.testing.assert_array_equal(np.sort(y), RAMP)
    return ge.holds("reached", True, "the assertion held")


SOUND = {
    "zeros": (np.zeros(64, np.uint32), lambda y: exact(y, 0)),
    "one flag among zeros": (np.zeros(64, np.uint32), lambda y: exact(y[5], 0)),
    "constant": (np.full((4, 4), 255, np.uint8), lambda y: exact(y, 255)),
    "any order": (RAMP[::-1], lambda y: exact(np.sort(y))),
    "a mean of noise": (NOISE, lambda y: ge.close("mean", y.mean(), 0, 5 / 64, "5 errors")),
    "a residual": (np.float32([1e-7]), lambda y: ge.at_most("residual", y, 1e-5, "rounding")),
    "few iterations": (np.int32([5]), lambda y: ge.at_most("iterations", y, 10_000, "the cap")),
    "not negative": (RAMP.astype(np.float16), lambda y: ge.at_least("light", y, 0, "physics")),
    "a mask": (np.float32([-np.inf, 0]), lambda y: exact(y, [-np.inf, 0])),
    "packed floats": (np.uint32([0, 0]), lambda y: ge.close("y", y.view("f2"), 0, 1e-3, "f16")),
    "an assertion": (RAMP, asserts),
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_checks_raise_no_alarm(name):
    values, make_check = SOUND[name]
    check, remarks = spoil(lambda run: [make_check(run["a"]["y"])], {"a/y": values})
    assert (check.passed, remarks) == (True, [])


def test_controls_are_not_spoiled_but_can_vouch_for_a_case():
    bug = ge.Bug("bug", "doubled", rejected_by=["values"])

    def judge(run):
        signature = exact(run["helper"]["y"])
        yield bug.control(exact(run["bug"]["y"]), signature=signature)

    cases = [CaseRecord("helper"), CaseRecord("bug", control=True)]
    check, remarks = spoil(judge, {"helper/y": RAMP, "bug/y": 2 * RAMP}, cases)
    assert (check.passed, remarks) == (True, [])


def test_readbacks_that_only_fail_together_keep_their_case_green():
    def judge(run):
        yield ge.holds("any", (run["a"]["x"] == RAMP).all() or (run["a"]["y"] == RAMP).all(), "")

    check, remarks = spoil(judge, {"a/x": RAMP, "a/y": RAMP})
    assert (check.passed, len(remarks)) == (True, 2)


def test_a_long_plan_is_sampled_and_says_so():
    names, calls = [f"case{n}" for n in range(2000)], []

    def judge(run):
        calls.append(1)
        yield ge.equal("all", [run[name]["y"][0] for name in names], 1, "exact")

    check, remarks = spoil(judge, {f"{name}/y": RAMP for name in names})
    assert check.passed
    assert len(calls) == 50
    assert "1951 of 2000 readbacks were not spoiled" in remarks[0]


@given(
    arrays.arrays(
        arrays.integer_dtypes(endianness="=")
        | arrays.unsigned_integer_dtypes(endianness="=")
        | arrays.floating_dtypes(endianness="="),
        arrays.array_shapes(min_dims=0),
        elements={"allow_nan": False},
    )
)
def test_spoils_keep_shape_and_type_and_change_every_value(values):
    values.flags.writeable = False
    spoiled = [each(values) for each in SPOILS]
    assert {(each.shape, each.dtype) for each in spoiled} == {(values.shape, values.dtype)}
    assert not np.isnan(spoiled).any()
    assert np.any([each != values for each in spoiled], axis=0).all()


def test_the_strict_target_alone_fails_a_forgotten_yield():
    def plan(reference):
        return ge.Plan([ge.Case(name, [ge.Read("y", ge.Buffer(RAMP))]) for name in "ab"])

    def judge(reference, run):
        yield exact(run["a"]["y"])
        exact(run["b"]["y"])

    experiment = ge.Experiment(reference=lambda scale: {"y": RAMP}, plan=plan, judge=judge)
    summary = ge.check(experiment, backend=["wgpu", "strict"], adapter="software")
    failures = [each.failures() for each in summary.targets.values()]
    assert failures == [[], [], ["checks can fail"]]
