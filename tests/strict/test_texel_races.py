import pytest

import gpu_evidence.api as ge

DECLARATIONS = """
alias Counts = texture_storage_2d<r32uint, read_write>;
@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var counts: Counts;
@group(0) @binding(2) var layers: texture_storage_2d_array<r32float, write>;
@group(0) @binding(3) var volume: texture_storage_3d<r32float, write>;
@group(0) @binding(4) var<storage, read_write> words: array<u32>;
fn paint(at: vec2u) { textureStore(image, at, vec4f(1)); }
"""
SWAP = "textureStore(counts, g.xy, vec4u(1)); {}\n {}(); _ = textureLoad(counts, g.xy ^ vec2u({}));"
BODIES = {
    "own texels": "paint(g.xy); paint(g.xy); words[g.x + 8u * g.y] = 1u;",
    "own layers": "textureStore(layers, g.xy / 2u, g.x % 2u + g.y % 2u * 2u, vec4f());",
    "own slices": "textureStore(volume, vec3u(g.xy / 2u, g.x % 2u + g.y % 2u * 2u), vec4f());",
    "in place": "textureStore(counts, g.xy, textureLoad(counts, g.xy) + 1u);",
    "textureBarrier": SWAP.format("", "textureBarrier", 1),
    "storageBarrier": SWAP.format("// race", "storageBarrier", 1),
    "two workgroups": SWAP.format("// race", "textureBarrier", 4),
    "two stores": "textureStore(image, g.xy / 2u, vec4f()); // race",
    "one layer": "textureStore(layers, g.xy / 2u, g.x % 2u, vec4f()); // race",
    "past a row": "textureStore(image, g.xy + vec2u(0, 1), vec4f()); // bounds",
}


@pytest.fixture
def run(shader_of, expect_marked):
    def run_(body):
        code = f"""{DECLARATIONS} @compute @workgroup_size(4, 4)
        fn main(@builtin(global_invocation_id) g: vec3u) {{
          _ = image; _ = counts; _ = layers; _ = volume; _ = &words;
          {body}
        }}"""
        usage = "STORAGE_BINDING"
        bindings = {
            0: ge.Texture(8, 8, "rgba8unorm", usage),
            1: ge.Texture(8, 8, "r32uint", usage),
            2: ge.Texture(4, 4, "r32float", usage, layers=4),
            3: ge.Texture(4, 4, "r32float", usage, layers=4, dimension="3d"),
            4: ge.Buffer(256),
        }
        work = ge.Dispatch(ge.ComputePipeline(shader_of(code)), bindings, (2, 2))
        return expect_marked(code, [ge.ComputePass([work, work])])

    return run_


@pytest.mark.parametrize("name", BODIES)
def test_just_the_texels_that_nothing_orders_race(run, name):
    run(BODIES[name])


def test_a_race_names_the_texel(run):
    said = run("if g.x == 0u { textureStore(image, vec2(3, 2), vec4f()); } // race")
    assert "writes texel 19 of `image`" in said


def test_a_fragment_shaders_stores_are_not_checked(shader_of, expect_marked):
    code = """@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
        @vertex fn vertex_main() -> @builtin(position) vec4f { return vec4f(); }
        @fragment fn fragment_main() -> @location(0) vec4f {
          textureStore(image, vec2(0), vec4f()); // unchecked
          return vec4f();
        }"""
    image = ge.Texture(4, 4, usage="STORAGE_BINDING")
    draw = ge.Draw(ge.RenderPipeline(shader_of(code), ["rgba8unorm"]), 3, bindings={0: image})
    drawing = ge.RenderPass([ge.Attachment(ge.Texture(4, 4))], [draw])
    assert "in a fragment shader" in expect_marked(code, [drawing])
