"""Textures, views, samplers and copies in both players, against values worked by hand."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import gpu_evidence.api as ge
from players.gallery import SAMPLED, Gallery, floats, picture, pipeline, red

gallery = Gallery()


def evaluated(declarations, *expressions, bindings, name="values"):
    """Steps that read back one f32 for each expression."""
    lines = "".join(f"out[{n}] = f32({value});" for n, value in enumerate(expressions))
    bound = "".join(f"@group(0) @binding({n}) var {d};" for n, d in enumerate(declarations, 1))
    code = f"""{bound} @group(0) @binding(0) var<storage, read_write> out: array<f32>;
    @compute @workgroup_size(1) fn main() {{ {lines} }}"""
    out = ge.Buffer(4 * len(expressions))
    group = dict(enumerate([out, *bindings]))
    return [ge.Dispatch(ge.ComputePipeline(ge.Shader(code=code)), group, 1), ge.Read(name, out)]


def counted(*shape):
    return np.arange(np.prod(shape), dtype=np.uint8).reshape(*shape, 1)


@gallery.test
def test_a_cube_map_shows_the_face_that_a_direction_points_at():
    faces = np.repeat(np.uint8([10, 20, 30, 40, 50, 60]), 4).reshape(6, 2, 2, 1)
    cube = ge.View(ge.Texture(2, 2, "r8unorm", SAMPLED, faces, layers=6), "cube")
    declarations = """
    @group(0) @binding(0) var sky: texture_cube<f32>;
    @group(0) @binding(1) var nearest: sampler;
    fn axis(i: u32) -> vec3f {
      var v = vec3f(0.1);
      v[i / 2] = select(1.0, -1.0, i % 2 == 1);
      return v;
    }
    """
    looking = pipeline(
        "textureSample(sky, nearest, axis(u32(at.x + 4 * floor(at.y)) % 6))", declarations
    )
    read = yield picture(ge.Draw(looking, 3, bindings={0: cube, 1: ge.Sampler()}))
    assert red(read["image"])[:2] == [[10, 20, 30, 40], [50, 60, 10, 20]]


@gallery.test
def test_arrays_cube_arrays_and_views_of_one_layer():
    layers = ge.Texture(1, 1, "r8unorm", SAMPLED, counted(12, 1, 1), layers=12)
    read = yield evaluated(
        [
            "all: texture_2d_array<f32>",
            "one: texture_2d<f32>",
            "cubes: texture_cube_array<f32>",
            "s: sampler",
        ],
        "textureNumLayers(all)",
        "255 * textureLoad(all, vec2(0), 7, 0).r",
        "255 * textureLoad(one, vec2(0), 0).r",
        "255 * textureSampleLevel(cubes, s, vec3f(0, -1, 0), 1, 0).r",
        bindings=[
            layers,
            ge.View(layers, "2d", layer=5),
            ge.View(layers, "cube-array"),
            ge.Sampler(),
        ],
    )
    assert_allclose(read["values"], [12, 7, 5, 6 + 3], atol=1e-3)


@gallery.test
def test_3d_and_1d_textures_are_sampled_and_read():
    volume = ge.Texture(2, 2, "r8unorm", SAMPLED, 20 * counted(2, 2, 2), layers=2, dimension="3d")
    line = ge.Texture(3, 1, "r8uint", "TEXTURE_BINDING", counted(1, 3) + 4, dimension="1d")
    read = yield [
        *evaluated(
            ["volume: texture_3d<f32>", "s: sampler", "line: texture_1d<u32>"],
            "255 * textureSampleLevel(volume, s, vec3f(0.5), 0).r",
            "textureLoad(line, 2, 0).r",
            bindings=[volume, ge.Sampler("linear"), line],
        ),
        ge.Read("volume", volume),
    ]
    assert_allclose(read["values"], [70, 6], atol=0.6)
    assert_array_equal(read["volume"], 20 * counted(2, 2, 2))


@gallery.test
def test_mip_levels_are_filled_blended_drawn_into_and_read():
    levels = [np.full((4, 4), 200, np.uint8), np.full((2, 2), 100, np.uint8)]
    chain = ge.Texture(4, 4, "r8unorm", SAMPLED, levels, mip_levels=3)
    smallest = ge.Attachment(ge.View(chain, mip_level=2))
    read = yield [
        ge.RenderPass([smallest], [ge.Draw(pipeline("vec4f(0.2)", format="r8unorm"), 3)]),
        *evaluated(
            ["chain: texture_2d<f32>", "s: sampler", "rest: texture_2d<f32>"],
            "255 * textureSampleLevel(chain, s, vec2f(0.5), 0.5).r",
            "textureNumLevels(rest)",
            bindings=[chain, ge.Sampler(mipmap_filter="linear"), ge.View(chain, mip_level=1)],
        ),
        ge.Read("middle", ge.Region(chain, mip_level=1)),
        ge.Read("smallest", ge.Region(chain, mip_level=2)),
    ]
    assert_allclose(read["values"], [150, 2], atol=0.6)
    assert red(read["middle"]) == [[100, 100], [100, 100]]
    assert red(read["smallest"]) == [[51]]


@gallery.test
def test_samplers_address_filter_and_clamp_their_level():
    levels = [np.uint8([[0, 40, 80, 120]]), np.uint8([[250, 250]])]
    texture = ge.Texture(4, 1, "r8unorm", SAMPLED, levels, mip_levels=2)
    anisotropic = ge.Sampler("linear", mipmap_filter="linear", descriptor={"maxAnisotropy": 4})
    samplers = [
        (ge.Sampler(), 1.375),
        (ge.Sampler(address="repeat"), 1.375),
        (ge.Sampler(address="mirror-repeat"), 1.375),
        (ge.Sampler("linear"), 0.5),
        (ge.Sampler(descriptor={"lodMinClamp": 1}), 0.1),
        (anisotropic, 0.5),
    ]
    read = yield evaluated(
        ["t: texture_2d<f32>", *(f"s{n}: sampler" for n in range(len(samplers)))],
        *(
            f"255 * textureSampleLevel(t, s{n}, vec2f({u}, 0.5), 0).r"
            for n, (_, u) in enumerate(samplers)
        ),
        bindings=[texture, *(sampler for sampler, _ in samplers)],
    )
    assert_allclose(read["values"], [120, 40, 80, 60, 250, 60], atol=0.6)


@gallery.test
def test_a_view_may_decode_srgb():
    texture = ge.Texture(1, 1, usage=SAMPLED, data=np.full(4, 188, np.uint8))
    read = yield evaluated(
        ["t: texture_2d<f32>"],
        "textureLoad(t, vec2(0), 0).r",
        bindings=[ge.View(texture, format="rgba8unorm-srgb")],
    )
    assert_allclose(read["values"], ((188 / 255 + 0.055) / 1.055) ** 2.4, atol=2e-3)


@gallery.test
def test_a_pass_draws_into_one_layer_or_one_slice():
    array = ge.Texture(1, 1, "r8unorm", layers=3)
    volume = ge.Texture(1, 1, "r8unorm", layers=3, dimension="3d")
    white = [ge.Draw(pipeline(format="r8unorm"), 3)]
    read = yield [
        ge.RenderPass([ge.Attachment(ge.View(array, layer=1))], white),
        ge.RenderPass([ge.Attachment(volume, descriptor={"depthSlice": 2})], white),
        ge.Read("array", array),
        ge.Read("volume", volume),
    ]
    assert read["array"].ravel().tolist() == [0, 255, 0]
    assert read["volume"].ravel().tolist() == [0, 0, 255]


@gallery.test
def test_texels_are_written_and_copied_in_every_direction():
    first, second, third = (ge.Texture(3, 2, "r8uint", SAMPLED) for _ in range(3))
    rows = ge.Buffer(512)
    read = yield [
        ge.WriteTexture(ge.Region(first, origin=(1, 0)), counted(2, 2) + 1),
        ge.Copy(ge.Region(first, origin=(1, 1), size=(2, 1)), second),
        ge.Copy(first, rows),
        ge.Copy(rows, ge.Region(third, origin=(0, 1)), source_offset=256),
        ge.Read("first", first),
        ge.Read("second", second),
        ge.Read("third", third),
        ge.Read("rows", rows, "uint8", (2, 256)),
        ge.Read("corner", ge.Region(first, origin=(2, 1))),
    ]
    assert red(read["first"]) == [[0, 1, 2], [0, 3, 4]]
    assert red(read["second"]) == [[3, 4, 0], [0, 0, 0]]
    assert red(read["third"]) == [[0, 0, 0], [0, 3, 4]]
    assert read["rows"][:, :3].tolist() == [[0, 1, 2], [0, 3, 4]]
    assert red(read["corner"]) == [[4]]


@gallery.test
def test_a_storage_texture_is_written_under_an_explicit_layout():
    code = """@group(0) @binding(0) var image: texture_storage_2d<r32float, write>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
      textureStore(image, vec2(i, 0), vec4f(f32(i) + 0.5));
    }"""
    layout = {0: {"storageTexture": {"format": "r32float"}}}
    image = ge.Texture(2, 1, "r32float", "STORAGE_BINDING | COPY_SRC")
    store = ge.ComputePipeline(ge.Shader(code=code), layout=layout)
    read = yield [ge.Dispatch(store, {0: image}, 1), ge.Read("image", image)]
    assert_array_equal(read["image"].ravel(), floats(0.5, 1.5))


@gallery.test
def test_a_packed_format_is_one_word_a_texel():
    target = ge.Texture(1, 1, "rgb10a2unorm")
    draw = ge.Draw(pipeline("vec4f(1, 0, 0, 1)", format="rgb10a2unorm"), 3)
    read = yield [ge.RenderPass([ge.Attachment(target)], [draw]), ge.Read("word", target)]
    assert red(read["word"]) == [[3 << 30 | 1023]]


@gallery.test
def test_a_compressed_texture_is_filled_by_blocks():
    # One BC1 block whose first colour is pure red, and whose sixteen texels all choose that.
    block = np.uint16([0xF800, 0, 0, 0])
    texture = ge.Texture(4, 4, "bc1-rgba-unorm", "TEXTURE_BINDING | COPY_SRC", block)
    shown = pipeline(
        "textureLoad(t, vec2u(at.xy), 0)", "@group(0) @binding(0) var t: texture_2d<f32>;"
    )
    steps = [*picture(ge.Draw(shown, 3, bindings={0: texture})), ge.Read("block", texture)]
    read = yield ge.Case("", steps, features=["texture-compression-bc"])
    assert red(read["image"]) == [[255] * 4] * 4
    assert_array_equal(read["block"], block.view(np.uint8).reshape(1, 1, 8))
