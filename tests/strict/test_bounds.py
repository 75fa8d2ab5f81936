import numpy as np
import pytest

import gpu_evidence.api as ge

EVERY_SPACE = """
struct Uniforms { rows: array<vec4f, 2>, m: mat2x3f }
struct List { count: u32, items: array<vec2u> }
@group(0) @binding(0) var<uniform> u: Uniforms;
@group(0) @binding(1) var<storage> list: List;
@group(0) @binding(2) var<storage, read_write> bins: array<atomic<u32>>;
override N = 2u;
alias Two = array<u32, 2>;
var<workgroup> row: array<u32, N + 1u>;
var<private> own: Two;
const TABLE = array(1.5, 2.5);
fn make() -> Two { return Two(1u, 2u); }
fn through(p: ptr<function, Two>, i: u32) {
  (*p)[i] = 1u; // bounds
}
fn set_one(p: ptr<function, u32>) {
  *p = 1u; // bounds
}
@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) l: u32) {
  var local = Two();
  var v = vec2f();
  _ = u.rows[l]; // bounds
  _ = u.rows[1][l + 2u]; // bounds
  _ = u.m[l].x; // bounds
  _ = u.m[1][l];
  _ = list.items[l + 1u].y; // bounds
  _ = list.items[l].y;
  _ = list.items[3]; // bounds
  atomicAdd(&bins[l], 1u); // bounds
  _ = row[l + 1u]; // bounds
  _ = row[l];
  own[i32(l) - 1]--; // bounds
  local[l - 1u] <<= 1; // bounds
  v[l] *= 2; // bounds
  _ = TABLE[l]; // bounds
  _ = make()[l]; // bounds
  _ = normalize(v + 1).yx[l]; // bounds
  _ = local[own[l] & 0u]; // bounds
  _ = select(0u, local[l], l < 2u); // bounds
  through(&local, l);
  set_one(&local[l]);
  let p = &local[l];
  if l < 2u { *p = 1u; }
  let x = *p; // bounds
  if l < 2u && local[l] == 0u { local[min(l, 1u)] = 0u; }
  for (var i = 0; i < 2; i++) { _ = local[i]; }
}"""
TEXELS = """
@group(0) @binding(0) var flat: texture_2d<f32>;
@group(0) @binding(1) var layered: texture_2d_array<f32>;
@group(0) @binding(2) var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(3) var counts: texture_storage_1d<r32uint, read_write>;
@group(0) @binding(4) var line: texture_1d<u32>;
@group(0) @binding(5) var volume: texture_3d<f32>;
@group(0) @binding(6) var depths: texture_depth_multisampled_2d;
fn load(t: texture_2d<f32>, at: vec2i) -> vec4f {
  return textureLoad(t, at, 0); // bounds
}
@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) l: u32) {
  _ = textureLoad(flat, vec2u(l, 3u), 0u);
  _ = textureLoad(flat, vec2u(l, 0u), 1); // bounds
  _ = textureLoad(flat, vec2(0), l); // bounds
  _ = load(flat, vec2i(0, i32(l) - 1));
  _ = textureLoad(layered, vec2(1, 1), l % 2u, 0);
  _ = textureLoad(layered, vec2(1, 1), l, 0); // bounds
  _ = textureLoad(line, l + 2u, 0); // bounds
  _ = textureLoad(volume, vec3u(0u, 0u, l), 0); // bounds
  _ = textureLoad(depths, vec2(0), l + 2u) + 1.0; // bounds
  textureStore(image, vec2u(l, 0u), vec4(1));
  textureStore(image, vec2u(l, 4u), vec4f()); // bounds
  _ = textureLoad(counts, l + 2u); // bounds
  textureStore(counts, l, vec4u()); // race
}"""
DRAWN = """
@group(0) @binding(0) var<storage> weights: array<f32>;
struct Varying { @builtin(position) at: vec4f }
@vertex fn vertex_main(@builtin(vertex_index) i: u32) -> Varying {
  let corner = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i];
  let weight = weights[i]; // bounds
  return Varying(vec4f(corner, 0.0 * weight, 1));
}
@fragment fn fragment_main(given: Varying) -> @location(0) vec4f {
  let x = u32(given.at.x);
  let edge = array(0.0, 0.5, 1.0)[x] + dpdx(given.at.x);
  let weight = weights[x]; // bounds
  if x == 2u { discard; }
  return vec4f(weights[x] + edge + weight);
}"""


def test_every_kind_of_index_in_every_address_space(shader_of, expect_marked):
    bindings = {0: ge.Buffer(64, "UNIFORM"), 1: ge.Buffer(32), 2: ge.Buffer(8)}
    work = ge.Dispatch(ge.ComputePipeline(shader_of(EVERY_SPACE)), bindings, 1)
    said = expect_marked(EVERY_SPACE, [work])
    assert "invocation 2 of workgroup 0 reads `list.items[3]`, but `list.items` has 3 el" in said
    assert "reads `u.m[2]`, but `u.m` has 2 columns" in said
    assert "writes `own[-1]`" in said
    assert "That is -1 as a u32" in said


def test_texels_layers_and_levels(shader_of, expect_marked):
    bindings = {
        0: ge.Texture(4, 4, usage="TEXTURE_BINDING", mip_levels=2),
        1: ge.Texture(4, 4, usage="TEXTURE_BINDING", layers=2),
        2: ge.Texture(4, 4, usage="STORAGE_BINDING"),
        3: ge.Texture(4, 1, "r32uint", usage="STORAGE_BINDING", dimension="1d"),
        4: ge.Texture(4, 1, "r32uint", usage="TEXTURE_BINDING", dimension="1d"),
        5: ge.Texture(4, 4, usage="TEXTURE_BINDING", dimension="3d", layers=2),
        6: ge.Texture(4, 4, "depth32float", usage="TEXTURE_BINDING | RENDER_ATTACHMENT", samples=4),
    }
    said = expect_marked(TEXELS, [ge.Dispatch(ge.ComputePipeline(shader_of(TEXELS)), bindings, 1)])
    assert "reads the texture `t` at y = -1, outside 0 to 3" in said
    assert "reads the texture `layered` at layer 2, outside 0 to 1" in said


@pytest.mark.parametrize("layout", [None, {0: "read-only-storage"}])
@pytest.mark.parametrize("bundled", [False, True])
def test_vertex_and_fragment_shaders(shader_of, expect_marked, layout, bundled):
    """The target is 3 wide, so the helpers of its last pixel lie outside, and must not count."""
    pipeline = ge.RenderPipeline(shader_of(DRAWN), ["rgba8unorm"], layout=layout)
    draw = ge.Draw(pipeline, 3, bindings={0: ge.Buffer(8)})
    work = ge.RenderPass(
        [ge.Attachment(ge.Texture(3, 1))], [ge.Bundle([draw]) if bundled else draw]
    )
    said = expect_marked(DRAWN, [work])
    assert "vertex 2 of instance 0 reads `weights[2]`" in said
    assert "the fragment at (2, 0) reads `weights[2]`" in said


def test_the_end_is_that_of_the_binding(shader_of, expect_marked):
    code = """@group(0) @binding(0) var<storage, read_write> y: array<u32>;
        @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) g: vec3u) {
          y[g.x] = 1u; // bounds
        }"""
    counts = ge.Buffer(np.array([2, 1, 1], np.uint32), "INDIRECT")
    pipeline = ge.ComputePipeline(shader_of(code))
    work = ge.Dispatch(pipeline, {0: ge.Slice(ge.Buffer(1024), 256, 28)}, ge.Indirect(counts))
    assert "invocation 3 of workgroup 1 writes `y[7]`" in expect_marked(code, [work])


def test_each_index_of_one_access_is_reported_with_its_first_value(shader_of, expect_marked):
    code = """@group(0) @binding(0) var<storage> rows: array<array<u32, 2>>;
        @compute @workgroup_size(1) fn main() {
          for (var i = 0u; i < 9u; i++) { _ = rows[i][i]; } // bounds
        }"""
    work = ge.Dispatch(ge.ComputePipeline(shader_of(code)), {0: ge.Buffer(40)}, 1)
    said = expect_marked(code, [work])
    assert "reads `rows[5]`, but `rows` has 5 elements" in said
    assert "[2]`, but `rows[" in said
