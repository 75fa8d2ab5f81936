import pytest

from gpu_evidence.mutation.edits import edits


def changes(body, around="fn f(a: vec4f, n: u32) {{ {} }}"):
    code = around.format(body)
    found = list(edits(code))
    assert all(code.startswith(edit.old, edit.offset) for edit in found)
    return [f"{edit.old} -> {edit.new}".strip() for edit in found]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("let b = n /* + */ + n * (n);", ["+ -> -", "* -> /"]),
        ("let b = !(n < n) && n >= n;", ["! ->", "< -> <=", "&& -> ||", ">= -> >"]),
        ("let b = -abs(a.zw).x;", ["- ->", "abs ->", "zw -> yw", "x -> y"]),
        (
            "var b = 0u; b++; b += 0xffffffffu;",
            ["0u -> 1u", "++ -> --", "+= -> -=", "0xffffffffu -> 0xfffffffeu"],
        ),
        (
            "_ = vec4(0.0, 1.5h, 1e-3f, 0x1p-1f);",
            ["0.0 -> 1.0", "1.5h -> 3.0h", "1e-3f -> 0.002f", "0x1p-1f -> 1.0f"],
        ),
        (
            "loop { workgroupBarrier(); break; }",
            ["workgroupBarrier -> storageBarrier", "break -> continue"],
        ),
        ("var b: array<vec2<u32>, 4>; let p = &b; _ = *p;", []),
    ],
)
def test_each_kind_of_mistake(body, expected):
    assert changes(body) == expected


def test_attributes_and_the_authors_own_functions_are_left_alone():
    code = """
        @group(0) @binding(1) var<uniform> u: u32;
        const N = 2;
        fn min(a: u32) -> u32 { return a; }
        @compute @workgroup_size(64) fn main() { _ = min(u); }
    """
    assert changes(code, around="{}") == ["2 -> 3"]
