import pytest

import gpu_evidence.api as ge

BUG = ge.Bug(
    "off_by_one", "1 is added", rejected_by=["values"], passes=["count"], patch={"= a": "= a + 1"}
)


def test_a_bug_gives_its_case_and_its_control_one_name():
    case = BUG.case(iter([ge.Read("y", ge.Buffer(4))]), features=["shader-f16"])
    check = ge.equal("values", 2, 1, "exact")
    control = BUG.control(check, signature=iter([check]))
    assert (case.name, case.control, len(case.steps)) == ("off_by_one", True, 1)
    assert case.features == ["shader-f16"]
    assert case.origin[0] == __file__
    assert (control.name, control.bug) == ("off_by_one", "1 is added")
    assert (control.rejected_by, control.passes) == (["values"], ["count"])
    assert [c.name for c in (*control.checks, *control.signature)] == ["values", "values"]


def test_a_patch_adds_to_the_shaders_own_and_leaves_the_original():
    shader = ge.Shader(code="const b = a * ${n};", values={"n": 2}, patch={"const": "override"})
    assert BUG.shader(shader).text == "override b = a + 1 * 2;\n"
    assert shader.text == "override b = a * 2;\n"
    assert BUG.shader(shader) is BUG.shader(shader)
    assert ge.Bug("host", "no patch", rejected_by=["values"]).shader(shader) is shader


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ({"rejected_by": "values"}, "not one string"),
        ({"rejected_by": []}, "names no check"),
        ({"rejected_by": ["values"], "passes": ["values"]}, "both reject and pass"),
    ],
)
def test_a_bug_that_could_never_be_caught_is_refused(checks, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ge.Bug("bug", "a bug", **checks)
