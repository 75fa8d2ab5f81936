"""Strict takes nothing from a program, and knows what was written."""

import numpy as np
import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.machine import find_browser
from gpu_evidence.backends.native.adapters import NativeAdapter, choose_adapter
from gpu_evidence.backends.native.backend import play_program
from gpu_evidence.backends.strict.player import StrictPlayer
from gpu_evidence.evidence.record import Adapter
from gpu_evidence.program.compiler import compile_plan

FILL = """struct Item { at: vec3f, id: u32, rest: array<u32, 37> }
    @group(0) @binding(0) var<storage, read_write> y: array<u32>;
    @group(0) @binding(0) var<storage, read_write> points: array<vec3f>;
    @group(0) @binding(0) var<storage, read_write> items: array<Item>;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) l: u32) { y[2u * l] = 0u; }
    @compute @workgroup_size(1) fn point() { points[1] = vec3f(); points[2].y = 0.0; }
    @compute @workgroup_size(1) fn item() { items[1] = Item(); items[2].id = 0u; }"""


@pytest.mark.parametrize("explicit", [False, True])
def test_every_bind_group_and_storage_buffer_is_left_to_the_shader(shader_of, play, explicit):
    places = [(group, binding) for group in range(4) for binding in range(2)]
    code = "".join(
        f"@group({g}) @binding({b}) var<storage, read_write> v{g}{b}: array<u32>;"
        for g, b in places
    )
    stores = "".join(f"v{g}{b}[l / {2 if g == 3 else 1}] = 7u;" for g, b in places)
    code += f"""var<workgroup> all_of_it: array<u32, 4096>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) l: u32) {{
          all_of_it[l] = 1u; {stores} }}"""
    layout = [{0: "storage", 1: "storage"}] * 4 if explicit else None
    groups = [{0: ge.Buffer(8), 1: ge.Buffer(8)} for _ in range(4)]
    work = ge.Dispatch(ge.ComputePipeline(shader_of(code), layout=layout), groups, 1)
    case, arrays = play([work, ge.Read("y", groups[2][1], "uint32")])
    assert arrays["y"].tolist() == [7, 7]
    assert [(h.kind, h.subject) for h in case.hazards] == [("race", "v30"), ("race", "v31")]


def test_a_shader_may_use_nearly_all_of_the_loop_budget(shader_of, play):
    code = """@group(0) @binding(0) var<storage, read_write> y: array<u32>;
        struct Big { words: array<u32, 100> }
        var<workgroup> big: array<Big, 2>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) l: u32) {
          if l == 0u { big[0] = big[1]; }
          for (var i = 0u; i < 65500u; i++) { y[l] += 1u; }
        }"""
    y = ge.Buffer(256)
    work = ge.Dispatch(ge.ComputePipeline(shader_of(code)), {0: y}, 1)
    case, arrays = play([work, ge.Read("y", y, "uint32")])
    assert (arrays["y"] == 65500).all()
    assert not case.hazards


def test_indices_and_values_are_evaluated_once_and_in_order(shader_of, play):
    code = """@group(0) @binding(0) var<storage, read_write> y: array<array<u32, 4>>;
        var<private> calls: u32;
        fn next() -> u32 { calls++; return calls; }
        @compute @workgroup_size(1) fn main() {
          y[next()][next()] = next();
          y[y[1][2]][next() % 4u] += y[next() % 4u][2] + next();
          y[0][0] = calls;
        }"""
    y = ge.Buffer(64)
    steps = [ge.Dispatch(ge.ComputePipeline(shader_of(code)), {0: y}, 1), ge.Read("y", y, "uint32")]
    case, arrays = play(steps)
    assert arrays["y"].tolist() == [6, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 9, 0, 0, 0]
    assert not case.hazards


def test_halves_have_a_shadow_each(shader_of, play):
    code = """enable f16; @group(0) @binding(0) var<storage, read_write> y: array<f16>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) l: u32) {
          y[l] += sqrt(f16(l * l)) + pow(0h, 2h) + sin(y[l]); }"""
    y = ge.Buffer(8)
    work = ge.Dispatch(ge.ComputePipeline(shader_of(code)), {0: y}, 1)
    case, arrays = play([work, ge.Read("y", y, "float16")], features=["shader-f16"])
    assert arrays["y"].tolist() == [0, 1, 2, 3]
    assert {hazard.kind for hazard in case.hazards} == {"accuracy"}


def test_a_shader_that_cannot_be_rewritten_runs_and_is_said_to_be_unchecked(shader_of, play):
    code = """@group(0) @binding(0) var<storage, read_write> y: array<u32>;
        fn atomicExchange() {}
        @compute @workgroup_size(1) fn main() { atomicExchange(); y[0] = 5u; }"""
    y = ge.Buffer(4)
    work = ge.Dispatch(ge.ComputePipeline(shader_of(code)), {0: y}, 1)
    case, arrays = play([work, ge.Read("y", y, "uint32")])
    assert arrays["y"].tolist() == [5]
    assert [(h.kind, h.place) for h in case.hazards] == [("unchecked", "k.wgsl:3")]
    assert not case.never_written


def test_values_that_nothing_wrote_are_counted(shader_of, play):
    shader = shader_of(FILL)

    def filled(entry, size, offset=0, layout=None):
        buffer = ge.Buffer(offset + size)
        pipeline = ge.ComputePipeline(shader, entry, layout=layout)
        return buffer, ge.Dispatch(pipeline, {0: ge.Slice(buffer, offset, size)}, 1)

    (even, fill), (points, fill_points) = filled("main", 64), filled("point", 48)
    (items, fill_items), copy, mixed = filled("item", 3 * 176), ge.Buffer(128), ge.Buffer(64)
    shifted, fill_shifted = filled("main", 64, offset=512, layout={0: "dynamic-storage"})
    case, _ = play(
        [
            ge.Read("before", even),
            *(fill, fill_points, fill_items, fill_shifted),
            ge.Copy(even, copy, destination_offset=64),
            ge.Clear(mixed, 0, 16),
            ge.Write(mixed, np.zeros(2, np.uint32), offset=32),
            ge.Read("even", even),
            ge.Read("bytes", even, "uint8"),
            ge.Read("points", points),
            ge.Read("items", items),
            ge.Read("shifted", shifted, offset=512),
            ge.Read("copy", copy),
            ge.Read("mixed", mixed),
            ge.Read("given", ge.Buffer(np.zeros(4, np.float32))),
        ]
    )
    assert case.never_written == {
        "before": 16,
        "even": 8,
        "bytes": 32,
        "points": 7,
        "items": 2 * 44 - 1,
        "shifted": 8,
        "copy": 24,
        "mixed": 10,
    }


def test_findings_and_marks_outlast_the_growth_of_strict_s_own_buffers(shader_of, play):
    code = """@group(0) @binding(0) var<storage, read_write> y: array<u32>;
        @group(0) @binding(1) var<uniform> first: u32;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) l: u32) {
          y[first + l] = 1u; }
        @compute @workgroup_size(2) fn clash() { y[arrayLength(&y) - first] = 1u; }"""
    fill, clash = (ge.ComputePipeline(shader_of(code), entry) for entry in ("main", "clash"))
    small, large = ge.Buffer(20), ge.Buffer(12 << 20)

    def dispatch(pipeline, buffer, first):
        return ge.Dispatch(pipeline, {0: buffer, 1: ge.Buffer(np.uint32([first]), "UNIFORM")}, 1)

    work = [dispatch(fill, small, 4), dispatch(clash, large, 1), dispatch(fill, small, 0)]
    case, _ = play([ge.Submit(work), ge.Read("small", small), ge.Read("large", large)])
    assert [(h.kind, h.place) for h in case.hazards] == [
        ("bounds", "k.wgsl:4"),
        ("race", "k.wgsl:5"),
    ]
    assert case.never_written == {"small": 2, "large": (3 << 20) - 1}


def test_a_dispatch_starts_with_an_empty_shadow_after_that_has_grown(shader_of, play):
    code = """@group(0) @binding(0) var<storage, read_write> y: array<u32>;
        @group(0) @binding(1) var<uniform> k: u32;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) l: u32) {
          y[(l + k) % 2u] = 1u; }"""
    pipeline, k = ge.ComputePipeline(shader_of(code)), ge.Buffer(4, "UNIFORM | COPY_DST")
    small, large = (ge.Dispatch(pipeline, {0: ge.Buffer(n), 1: k}, 1) for n in (8, 12 << 20))
    case, _ = play([small, large, ge.Copy(ge.Buffer(np.uint32([1])), k), small])
    assert not case.hazards


@pytest.mark.parametrize(("software", "order"), [(True, "ab"), (False, "abba")])
def test_an_untimed_sample_follows_the_order_for_its_kind_of_adapter(tmp_path, software, order):
    class StandIn(NativeAdapter):
        identity = Adapter("stand-in", software)

    variants = {name: ge.Variant([ge.Clear(ge.Buffer(4))]) for name in "ab"}
    plan = ge.Plan([ge.Case("c", [ge.Sample("s", variants, list("abba"), list("ab"))])])
    program = compile_plan(plan, "e", "quick", tmp_path, timed=False)
    adapter = StandIn(choose_adapter("software", find_browser()).handle)
    run = ge.Run(*play_program(program, "strict", adapter, lambda case: None, StrictPlayer))
    assert "".join(run["c"].samples("s").variant) == order
