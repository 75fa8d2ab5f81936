"""From a hazard to a verdict, through `ge.check`."""

import numpy as np
import pytest

import gpu_evidence.api as ge

HEAD = """@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) l: u32) {
"""
X = np.arange(6.0) - 2.5
GUARDED = "if l < 6u { y[l] = x[l] * x[l]; }"
UNGUARDED = "y[l] = x[l] * x[l];"


@pytest.fixture
def check(shader_of):
    def check_(body, *, bug=None, accepted=(), features=(), **options):
        shader = shader_of(f"{'enable subgroups;' if features else ''}{HEAD}{body}\n}}")

        def steps(shader):
            y = ge.Buffer(24)
            bindings = {0: ge.Buffer(X.astype(np.float32)), 1: y}
            return [ge.Dispatch(ge.ComputePipeline(shader), bindings, 1), ge.Read("y", y)]

        def plan(reference):
            cases = [ge.Case(name, steps(shader), features=features) for name in ("one", "two")]
            return ge.Plan(cases + ([bug.case(steps(bug.shader(shader))[:1])] if bug else []))

        def judge(reference, run):
            for name in ("one", "two"):
                yield ge.close(name, run[name]["y"], reference["y"], 1e-4, "a few roundings")
            if bug:
                yield bug.control([])

        reference = lambda scale: {"y": X**2}  # noqa: E731
        experiment = ge.Experiment(reference=reference, plan=plan, judge=judge, accepted=accepted)
        return ge.check(experiment, adapter="software", **{"backend": "strict"} | options)

    return check_


def test_one_line_gives_one_finding_however_many_accesses_and_cases(check):
    summary = check(UNGUARDED)
    (failure,) = (each for each in summary.checks if not each.passed)
    assert failure.name.endswith("k.wgsl:4")
    assert "writes `y[6]`" in failure.detail
    assert "reads `x[6]`" in failure.detail
    assert "k.wgsl:4: out of bounds: invocation 6 of workgroup 0" in repr(summary)
    assert check(GUARDED)


def test_an_acceptance_is_shown_and_covers_only_its_own_finding(check):
    accepted = [ge.Accept("bounds", "k.wgsl:4", reason="nobody reads the result")]
    summary = check(UNGUARDED, accepted=accepted)
    assert summary
    assert "The reason: nobody reads the result" in repr(summary)
    assert not check(f"{UNGUARDED} y[0] = 6.25;", accepted=accepted)


def test_an_acceptance_that_no_longer_matches_fails_a_whole_run(check):
    accepted = [ge.Accept("bounds", "k.wgsl:4", reason="nobody reads the result")]
    assert check(GUARDED, accepted=accepted).failures() == ["acceptances match"]
    assert check(GUARDED, accepted=accepted, case="one")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("races", "k.wgsl:4", "why"), "Did you mean 'race'"),
        (("race", "k.wgsl", "why"), "reads like"),
        (("race", "k.wgsl:4", " "), "needs a reason"),
    ],
)
def test_a_malformed_acceptance_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        ge.Accept(*arguments[:2], reason=arguments[2])


def test_a_hazard_rejects_a_control_which_other_backends_leave_alone(check):
    bug = ge.Bug("no_guard", "no guard", rejected_by=["bounds"], patch={"l < 6u": "true"})
    summary = check(GUARDED, bug=bug, backend=["wgpu", "strict"])
    assert summary
    _, plain, strict = summary.targets.values()
    assert [remark.place for remark in plain.remarks if "strict" in remark.kind] == ["no_guard"]
    assert [(control.caught, control.rejected_by) for control in strict.controls] == [
        (True, ["bounds"])
    ]
    harmless = ge.Bug("other", "no bug", rejected_by=["race"], patch={"l < 6u": "l <= 5u"})
    assert check(GUARDED, bug=harmless).failures() == ["control other"]


def test_a_bug_that_names_no_hazard_runs_unchanged_unless_a_case_builds_on_it(shader_of):
    shader = shader_of(f"{HEAD}{GUARDED}\n}}")
    patch = {"l < 6u": "true"}
    alone, built_on = (ge.Bug(name, "", rejected_by=["y"], patch=patch) for name in "ab")

    def steps(bug, y):
        pipeline = ge.ComputePipeline(bug.shader(shader))
        return [ge.Dispatch(pipeline, {0: ge.Buffer(X.astype(np.float32)), 1: y}, 1)]

    def plan(reference):
        y = ge.Buffer(24)
        later = ge.Case("later", [ge.Read("y", y)], continues="b")
        cases = [alone.case(steps(alone, ge.Buffer(24))), built_on.case(steps(built_on, y))]
        return ge.Plan([*cases, later])

    def check(rejecting_a):
        def judge(reference, run):
            records.append(run.record)
            yield ge.Control("a", [], rejected_by=rejecting_a, bug="no guard")
            yield ge.Control("b", [], rejected_by=["bounds"], bug="no guard")

        experiment = ge.Experiment(reference=lambda scale: {"y": X}, plan=plan, judge=judge)
        return ge.check(experiment, adapter="software", backend="strict")

    records = []
    assert "its `Bug` has to name that too" in repr(check(["bounds"]))
    a, b, later = records[0].cases
    assert (a.unwatched, a.hazards) == (True, [])
    assert {hazard.kind for hazard in b.hazards} == {"bounds"}
    assert later.never_written == {}


def test_a_built_in_is_named_only_if_a_check_fails(check):
    wrong = check("if l < 6u { y[l] = pow(x[l], 2.0); }")
    assert not wrong
    assert "k.wgsl:4: a possible cause: invocation 0 of workgroup 0 takes `pow`" in repr(wrong)
    right = check("if l < 6u { y[l] = select(pow(-x[l], 2.0), pow(x[l], 2.0), x[l] > 0.0); }")
    assert right
    assert "pow" not in repr(right)


def test_loops_longer_than_llvmpipe_allows_raise_no_alarm(check):
    body = f"var n = 0.0; while n < 7e4 + x[0] {{ n += 1.0; }} if n > 69000 {{ {GUARDED} }}"
    summary = check(body)
    assert summary
    assert "strict-swiftshader" in summary.targets


def test_unwritten_values_are_counted(check):
    assert "one/y: unwritten: 2 of 6 values" in repr(check("if l < 4u { y[l] = x[l] * x[l]; }"))


def test_every_backend_names_the_subgroup_size(check):
    body = f"_ = subgroupAdd(l); {GUARDED}"
    summary = check(body, features=["subgroups"], backend=["chrome", "wgpu", "strict"])
    _, *runs = summary.targets.values()
    sizes = [
        remark.text for run in runs for remark in run.remarks if remark.kind == "subgroup size"
    ]
    assert [size.split(";")[0] in ("4", "8", "16") for size in sizes] == [True] * 3
