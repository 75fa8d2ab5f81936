import pytest

import gpu_evidence.api as ge

DECLARATIONS = """
struct Pair { a: u32, b: vec2u, tail: array<u32, 2> }
struct Buffer { count: atomic<u32>, single: u32, pairs: array<Pair, 8>, words: array<u32> }
@group(0) @binding(0) var<storage, read_write> s: Buffer;
override SIZE = 8u;
var<workgroup> row: array<u32, SIZE>;
var<workgroup> grid: array<array<u32, 2>, 8>;
var<workgroup> pairs: array<Pair, 8>;
var<workgroup> one: u32;
var<workgroup> v: vec4f;
var<workgroup> m: mat2x2f;
var<workgroup> total: atomic<u32>;
fn get_next(l: u32) -> u32 { return row[(l + 1u) % 8u]; }
fn first_of(p: ptr<workgroup, Pair>) -> u32 { return p.tail[0]; }
fn synced(x: u32) -> u32 { workgroupBarrier(); return x; }
"""
RACY = {
    "through a function": "row[l] = 1u; // race\n _ = get_next(l);",
    "read first, by a later lane": "let x = row[l / 2u];\n row[l] = x; // race",
    "one reader among many": "let x = one;\n if l == 7u { one = x; } // race",
    "the same value": "one = 1u; // race",
    "through pointers": "let p = &pairs[l / 2u]; let q = &(*p).tail; let r = q; r[1] = l; // race",
    "a pointer parameter": "pairs[l].tail[0] = 1u; // race\n _ = first_of(&pairs[l / 2u]);",
    "a pointer keeps its index": "var i = 0u; let p = &row[i]; i = l;\n *p = 1u; // race",
    "a member and the whole": "pairs[l].a = 1u; // race\n let x = pairs[7u - l];",
    "the whole and a member": "pairs[l] = Pair(); // race\n let x = pairs[7u - l].tail[1];",
    "a whole array": "grid[l][1] = 1u; // race\n let copy = grid;",
    "components of a vector": "if l < 4u { v[l] = 1.0; } // race",
    "compound assignment": "row[l / 2u] += 1u; // race",
    "in the head of a loop": "for (; l < 2u && one < 2u; one++) {} // race",
    "storageBarrier": "row[l] = 1u; // race\n storageBarrier(); _ = get_next(l);",
    "workgroupBarrier": "s.words[g] = 1u; // race\n workgroupBarrier(); _ = s.words[g ^ 1u];",
    "two workgroups": "s.words[g] = 1u; // race\n storageBarrier(); _ = s.words[g ^ 8u];",
    "one lane of each workgroup": "if l == 0u { s.single += 1u; } // race",
    "the next round": "for (var i = 0; i < 2; i++) {\n row[l] = 1u; // race\n"
    " workgroupBarrier(); _ = get_next(l); }",
    "a store and an update": "if l == 0u { atomicStore(&total, 0u); } // race\n"
    " atomicAdd(&total, 1u);",
    "a reset by another workgroup": "if g == 0u { atomicStore(&s.count, 0u); } // race\n"
    " storageBarrier(); atomicMax(&s.count, l);",
    "all store, the last updates": "atomicStore(&total, 0u); // race\n"
    " if l == 7u { atomicAdd(&total, 1u); }",
}
SOUND = {
    "own elements": "row[l] = l; row[l] += row[l]; s.words[g]++; s.words[g] = s.words[g] * row[l];",
    "barriers": "row[l] = l; workgroupBarrier(); s.words[g] = get_next(l); storageBarrier();"
    " _ = s.words[g ^ 1u];",
    "a barrier within the value": "let x = get_next(l); row[l] = synced(x);",
    "workgroupUniformLoad": "if l == 0u { one = 3u; } row[l] = 1u;"
    " let x = workgroupUniformLoad(&one); if l == 1u { one = x; } _ = get_next(l);",
    "different members": "pairs[l].a = 1; pairs[7u - l].b.x = 2; pairs[l / 2u].tail[l % 2u] = 3;",
    "whole and parts of one's own": "pairs[l].a = 1u; let x = pairs[l]; pairs[l] = x;",
    "columns of a matrix": "if l < 2u { m[l] = vec2f(1.0); }",
    "atomics": "atomicAdd(&total, 1u); _ = atomicLoad(&total);"
    " _ = atomicCompareExchangeWeak(&s.count, 0u, 1u).exchanged; atomicExchange(&s.count, 2u);",
    "a flag that all set": "atomicStore(&s.count, 1u); _ = atomicLoad(&s.count);",
    "a pointer that is not used": "let p = &one; if l == 0u { *p = 1u; } _ = &row;",
    "a short circuit": "if l == 0u && one == 0u { one = 1u; }",
    "a local of the same name": "var row = array<u32, 2>(); row[l % 2u] = 1u; var one = 1u; one++;",
    "an early return": "row[l] = 1u; workgroupBarrier(); if l > 2u { return; } _ = get_next(l);",
    "a long loop": "for (var i = 0u; i < 300u; i++) { row[(l + i) % 8u] = i; workgroupBarrier(); }",
}


@pytest.fixture
def run(shader_of, expect_marked):
    def run_(body, workgroups=2):
        code = f"""{DECLARATIONS} @compute @workgroup_size(4, 2) fn main(
          @builtin(local_invocation_index) l: u32, @builtin(workgroup_id) w: vec3u) {{
          let g = 8u * w.x + l; _ = arrayLength(&s.words);
          {body}
        }}"""
        pipeline = ge.ComputePipeline(shader_of(code))
        work = ge.Dispatch(pipeline, {0: ge.Buffer(1 << 16)}, workgroups)
        return expect_marked(code, [ge.ComputePass([work, work])])

    return run_


@pytest.mark.parametrize("name", RACY)
def test_a_race_is_found_at_its_write(run, name):
    assert "nothing to order the two" in run(RACY[name])


@pytest.mark.parametrize("name", SOUND)
def test_sound_code_raises_no_alarm(run, name):
    assert not run(SOUND[name])


def test_many_workgroups_share_the_pool_without_meeting(run):
    assert not run("row[(l + w.x) % 8u] = 1u; s.words[g] = 1u;", workgroups=1000)


def test_a_race_names_the_element_both_invocations_both_lines_and_the_cure(run):
    said = run(
        "if g == 3u { s.pairs[l + 2u].tail[1] = 1u; } // race\n"
        "if g == 13u { _ = s.pairs[l].tail[1]; }"
    )
    assert "invocation 3 of workgroup 0 writes `s.pairs[5].tail[1]`" in said
    assert "invocation 5 of workgroup 1 reads it at k.wgsl:20" in said
    assert "No barrier orders two workgroups" in said


def test_workgroups_of_a_grid_are_told_apart(run):
    said = run("if l == 0u && w.x == 2u && w.y == 1u { s.single = 1u; } // race", (3, 2, 2))
    assert "workgroup (2, 1, 0)" in said
    assert "workgroup (2, 1, 1)" in said


def test_past_the_limit_of_the_shadow_a_variable_is_not_checked(shader_of, expect_marked):
    code = """@group(0) @binding(0) var<storage, read_write> big: array<u32>; // unchecked
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) l: u32) {
          big[0] += big[l - 1u]; // bounds
        }"""
    work = ge.Dispatch(ge.ComputePipeline(shader_of(code)), {0: ge.Buffer(44 << 20)}, 1)
    assert "128 MiB" in expect_marked(code, [work])


def test_more_barriers_than_a_stamp_can_count_are_not_checked(shader_of, expect_marked):
    # 16 bits of workgroup, 4 of lane and 2 of site leave room for 1,023 barriers.
    code = """@group(0) @binding(0) var<storage, read_write> s: array<u32, 16>; // unchecked
        @compute @workgroup_size(16)
        fn main(@builtin(local_invocation_index) l: u32, @builtin(workgroup_id) w: vec3u) {
          if w.x > 0u { return; }
          for (var i = 0u; i < 1100; i++) { s[(l + i) % 16u] += s[(l + i) & 15]; storageBarrier(); }
        }"""
    work = ge.Dispatch(ge.ComputePipeline(shader_of(code)), {0: ge.Buffer(64)}, 32769)
    assert "too many invocations and barriers" in expect_marked(code, [work])
