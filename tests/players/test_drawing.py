"""Render state in both players, against pictures worked by hand."""

import numpy as np
from numpy.testing import assert_allclose

import gpu_evidence.api as ge
from players.gallery import (
    COVER,
    SAMPLED,
    SIDE,
    Gallery,
    floats,
    lit,
    picture,
    pipeline,
    red,
    shader,
)

gallery = Gallery()
LEFT_HALF, TOP_ROW = (0, 0, 2, 4), (0, 0, 4, 1)
ADD = {"color": {"srcFactor": "one", "dstFactor": "one"}}
# Vertices are given in pixels, with y running down.
IN_PIXELS = """
@vertex fn vertex_main(@location(0) p: vec2f) -> @builtin(position) vec4f {
  return vec4f(p.x / 2 - 1, 1 - p.y / 2, 0.5, 1);
}"""
PIXELS = {"vertex": IN_PIXELS, "vertex_layouts": [ge.VertexLayout(8, {0: ("float32x2", 0)})]}


def corners(*points):
    return ge.Buffer(floats(*points), "VERTEX")


def depth_texture(format="depth32float"):
    return ge.Texture(SIDE, SIDE, format, "RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC")


@gallery.test
def test_multisampling_averages_the_covered_samples():
    # The edge runs down the middle of the second column, with two of four samples on each side.
    many, resolved = ge.Texture(4, 4, usage="RENDER_ATTACHMENT", samples=4), ge.Texture(4, 4)
    left = corners((1.5, -20), (1.5, 20), (-40, 0))
    masked = pipeline(samples=4, descriptor={"multisample": {"mask": 1}})
    draws = [
        ge.Draw(pipeline(samples=4, **PIXELS), 3, vertices=[left]),
        ge.Draw(masked, 3, scissor=(3, 0, 1, 4)),
    ]
    read = yield [
        ge.RenderPass([ge.Attachment(many, resolve=resolved)], draws),
        ge.Read("image", resolved),
    ]
    assert_allclose(red(read["image"]), [[255, 127.5, 0, 63.75]] * 4, atol=0.76)


@gallery.test
def test_a_multisampled_picture_resolves_to_a_canvas():
    many, canvas = ge.Texture(4, 4, "canvas", "RENDER_ATTACHMENT", samples=4), ge.Canvas(4, 4)
    draw = ge.Draw(pipeline(format="canvas", samples=4), 3, scissor=TOP_ROW)
    read = yield [
        ge.RenderPass([ge.Attachment(many, resolve=canvas)], [draw]),
        ge.Read("image", canvas),
    ]
    assert red(read["image"]) == lit("####", "....", "....", "....")


@gallery.test
def test_a_shadow_map_is_drawn_without_a_fragment_stage_and_compared():
    shadow_map = depth_texture()
    caster = ge.RenderPipeline(
        ge.Shader(code=COVER), [], depth=ge.DepthTest(), vertex_constants={"Z": 0.25}
    )
    declarations = """
    @group(0) @binding(0) var nearest: texture_depth_2d;
    @group(0) @binding(1) var is_lit: sampler_comparison;"""
    floor = pipeline("vec4f(textureSampleCompare(nearest, is_lit, at.xy / 4, 0.5))", declarations)
    read = yield [
        ge.RenderPass([], [ge.Draw(caster, 3, scissor=(1, 1, 2, 2))], shadow_map),
        *picture(ge.Draw(floor, 3, bindings={0: shadow_map, 1: ge.Sampler(compare="less")})),
        ge.Read("depth", shadow_map),
    ]
    assert red(read["image"]) == lit("####", "#..#", "#..#", "####")
    assert red(read["depth"])[1] == [1, 0.25, 0.25, 1]


@gallery.test
def test_depth_bias_moves_depth_by_whole_steps():
    depth = depth_texture("depth16unorm")
    biased = [
        ge.RenderPipeline(
            shader(), [], fragment_entry=None, depth=ge.DepthTest("depth16unorm", bias=bias)
        )
        for bias in (0, 1000)
    ]
    draws = [ge.Draw(each, 3, scissor=(x, 0, 1, 4)) for x, each in enumerate(biased)]
    read = yield [ge.RenderPass([], draws, depth), ge.Read("depth", depth)]
    plain, moved = red(read["depth"])[0][:2]
    assert abs(plain - 32767.5) < 1
    # An implementation may take its least resolvable difference to be up to two steps.
    assert 999 <= moved - plain <= 2001


@gallery.test
def test_a_stencil_masks_a_later_draw_and_can_be_read():
    format = "depth24plus-stencil8"
    both, always = depth_texture(format), ge.DepthTest(format, "always")
    mark = pipeline(
        format=ge.ColourTarget("rgba8unorm", channels=""),
        depth=always,
        stencil=ge.StencilTest(on_pass="replace"),
    )
    inside = pipeline(depth=always, stencil=ge.StencilTest("equal", on_fail="increment-clamp"))
    draws = (
        ge.Draw(mark, 3, scissor=LEFT_HALF, stencil_reference=7),
        ge.Draw(inside, 3, stencil_reference=7),
    )
    read = yield [
        *picture(*draws, depth=both, stencil_clear=2),
        ge.Read("stencil", ge.Region(both, aspect="stencil-only")),
    ]
    assert red(read["image"]) == lit("##..") * 4
    assert red(read["stencil"]) == [[7, 7, 3, 3]] * 4


@gallery.test
def test_a_stencil_alone_is_kept_between_passes_and_sampled():
    stencil = depth_texture("stencil8")
    count = ge.RenderPipeline(
        ge.Shader(code=COVER), [], stencil=ge.StencilTest(on_pass="increment-wrap")
    )
    shown = pipeline(
        "vec4f(f32(textureLoad(counts, vec2u(at.xy), 0).r) / 255)",
        "@group(0) @binding(0) var counts: texture_2d<u32>;",
    )
    read = yield [
        ge.RenderPass([], [ge.Draw(count, 3)], stencil),
        ge.RenderPass([], [ge.Draw(count, 3, scissor=LEFT_HALF)], stencil, stencil_clear=None),
        *picture(ge.Draw(shown, 3, bindings={0: stencil})),
    ]
    assert red(read["image"]) == [[2, 2, 1, 1]] * 4


@gallery.test
def test_depth_is_kept_read_only_and_sampled_by_its_aspect():
    format = "depth24plus-stencil8"
    depth = depth_texture(format)
    near = ge.RenderPipeline(
        ge.Shader(code=COVER), [], depth=ge.DepthTest(format), vertex_constants={"Z": 0.2}
    )
    behind = pipeline(
        "vec4f(textureLoad(stored, vec2u(at.xy), 0))",
        "@group(0) @binding(0) var stored: texture_depth_2d;",
        depth=ge.DepthTest(format, "greater", write=False),
    )
    read_only = {"depthStencilAttachment": {"depthReadOnly": True, "stencilReadOnly": True}}
    draw = ge.Draw(behind, 3, bindings={0: ge.View(depth, aspect="depth-only")})
    read = yield [
        ge.RenderPass([], [ge.Draw(near, 3, scissor=LEFT_HALF)], depth),
        ge.RenderPass([], [], depth, depth_clear=None),
        *picture(draw, depth=depth, descriptor=read_only),
    ]
    assert red(read["image"]) == [[51, 51, 0, 0]] * 4


@gallery.test
def test_blending_for_all_targets_and_with_a_constant():
    over = {"color": {"srcFactor": "src-alpha", "dstFactor": "one-minus-src-alpha"}}
    tinted = pipeline(blend={"color": {"srcFactor": "constant"}})
    read = yield picture(
        ge.Draw(pipeline("vec4f(1, 0, 0, 0.2)", blend=over), 3, scissor=(0, 0, 1, 4)),
        ge.Draw(tinted, 3, scissor=(1, 0, 1, 4), blend_constant=(0.4, 0.6, 0, 0)),
        ge.Draw(tinted, 3, scissor=(2, 0, 1, 4)),
        clear=(0, 0, 1, 1),
    )
    assert read["image"][0, :3, :3].tolist() == [[51, 0, 204], [102, 153, 0], [0, 0, 0]]


@gallery.test
def test_each_target_blends_and_masks_by_itself_from_a_separate_module():
    code = """struct Three { @location(0) a: vec4f, @location(1) b: vec4f, @location(2) c: vec4f }
    @fragment fn fragment_main() -> Three { return Three(vec4f(0.2), vec4f(0.2), vec4f(0.2)); }"""
    fragment = ge.Shader(code=code)
    targets = [
        ge.ColourTarget("rg8unorm", ADD),
        "rg8unorm",
        ge.ColourTarget("rg8unorm", channels="g"),
    ]
    three = ge.RenderPipeline(ge.Shader(code=COVER), targets, fragment_shader=fragment)
    textures = {name: ge.Texture(1, 1, "rg8unorm") for name in "abc"}
    attachments = [ge.Attachment(texture, (0.4, 0.4, 0, 0)) for texture in textures.values()]
    read = yield [
        ge.RenderPass(attachments, [ge.Draw(three, 3)]),
        *map(ge.Read, textures, textures.values()),
    ]
    assert [read[name].ravel().tolist() for name in "abc"] == [[153, 153], [51, 51], [102, 51]]


@gallery.test
def test_culling_follows_the_winding():
    clockwise_in_front = {"primitive": {"frontFace": "cw"}}
    pipelines = [
        pipeline(cull="back"),
        pipeline(cull="front"),
        pipeline(cull="back", vertex_constants={"FLIP": -1}),
        pipeline(cull="back", vertex_constants={"FLIP": -1}, descriptor=clockwise_in_front),
    ]
    read = yield picture(
        *(ge.Draw(each, 3, scissor=(x, 0, 1, 4)) for x, each in enumerate(pipelines))
    )
    assert red(read["image"]) == lit("#..#") * 4


@gallery.test
def test_topologies():
    def drawn(topology, *points):
        draw = ge.Draw(
            pipeline(topology=topology, **PIXELS), len(points), vertices=[corners(*points)]
        )
        return picture(draw, name=topology)

    read = yield [
        *drawn("point-list", (0.5, 0.5), (2.5, 3.5)),
        *drawn("line-list", (-1, 0.5), (5, 0.5), (-1, 2.5), (5, 2.5)),
        *drawn("line-strip", (-1, 1.5), (9.5, 1.5), (9.5, 3.5), (-1, 3.5)),
        *drawn("triangle-strip", (1, 1), (3, 1), (1, 4), (3, 4)),
    ]
    assert red(read["point-list"]) == lit("#...", "....", "....", "..#.")
    assert red(read["line-list"]) == lit("####", "....", "####", "....")
    assert red(read["line-strip"]) == lit("....", "####", "....", "####")
    assert red(read["triangle-strip"]) == lit("....", ".##.", ".##.", ".##.")


@gallery.test
def test_a_viewport_and_a_scissor_end_with_their_draw():
    depth = depth_texture()
    points = pipeline(topology="point-list", depth=ge.DepthTest(), **PIXELS)
    corner = [corners((3, 3))]
    read = yield [
        *picture(
            ge.Draw(points, 1, vertices=corner, viewport=(0, 0, 2, 2, 0, 0.5), scissor=LEFT_HALF),
            ge.Draw(points, 1, vertices=[corners((3.5, 3.5))]),
            depth=depth,
        ),
        ge.Read("depth", depth),
    ]
    assert red(read["image"]) == lit("....", ".#..", "....", "...#")
    assert np.diag(read["depth"][..., 0]).tolist() == [1, 0.25, 1, 0.5]


@gallery.test
def test_indirect_draws_and_slices_of_vertices_and_indices():
    points = pipeline(topology="point-list", **PIXELS)
    diagonal = corners(*((n + 0.5, n + 0.5) for n in range(4)))
    indices = ge.Buffer(np.uint32([1, 0, 2]), "INDEX")
    arguments = ge.Buffer(np.uint32([2, 1, 1, 0, 1, 1, 2, 0, 0]), "INDIRECT")
    from_second = {"vertices": [ge.Slice(diagonal, 8, 24)], "index_format": "uint32"}
    indexed = ge.Draw(points, ge.Indirect(arguments, 16), indices=indices, **from_second)
    sliced = ge.Draw(points, 2, indices=ge.Slice(indices, 4, 8), **from_second)
    read = yield [
        *picture(ge.Draw(points, ge.Indirect(arguments), vertices=[diagonal])),
        *picture(indexed, name="indexed"),
        *picture(sliced, name="sliced"),
    ]
    assert red(read["image"]) == lit("....", ".#..", "..#.", "....")
    assert red(read["indexed"]) == lit("....", "....", "....", "...#")
    assert red(read["sliced"]) == lit("....", ".#..", "....", "...#")


@gallery.test
def test_a_table_of_draw_calls_makes_each_of_them():
    layouts = [ge.VertexLayout(8, {0: ("float32x2", 0)}, "instance")]
    points = pipeline(topology="point-list", vertex=IN_PIXELS, vertex_layouts=layouts)
    row, first = corners(*((n + 0.5, 0.5) for n in range(4))), ge.Buffer(np.uint16([0, 0]), "INDEX")
    read = yield [
        *picture(ge.Draw(points, np.array([(1, 1, 0, n) for n in (0, 1, 3)]), vertices=[row])),
        *picture(
            ge.Draw(
                points,
                np.array([(1, 1, 0, 0, n) for n in (0, 2, 3)]),
                vertices=[row],
                indices=first,
            ),
            name="indexed",
        ),
    ]
    assert [red(read[name])[0] for name in ("image", "indexed")] == lit("##.#", "#.##")


@gallery.test
def test_a_bundle_is_run_again_among_draws():
    fifth = ge.Draw(pipeline("vec4f(0.2)", blend=ADD), 3)
    twice = ge.Bundle([fifth, fifth], scissor=LEFT_HALF)
    read = yield picture(twice, fifth, twice)
    assert red(read["image"]) == [[255, 255, 51, 51]] * 4


@gallery.test
def test_occlusion_queries_tell_hidden_draws_from_visible_ones():
    near, far = (pipeline(depth=ge.DepthTest(), vertex_constants={"Z": z}) for z in (0.2, 0.8))
    draws = ge.Draw(near, 3, scissor=LEFT_HALF), ge.Draw(far, 3, scissor=LEFT_HALF), ge.Draw(far, 3)
    counts = ge.Buffer(np.full(6, 7, np.uint32))
    read = yield [
        *picture(*draws, depth=depth_texture(), occlusion=counts),
        ge.Read("counts", counts, "uint64"),
    ]
    assert (read["counts"] > 0).tolist() == [True, False, True]


@gallery.test
def test_explicit_layouts_take_dynamic_offsets_in_the_order_of_bindings():
    declarations = """
    @group(0) @binding(0) var t: texture_2d<f32>;
    @group(1) @binding(2) var<uniform> a: f32;
    @group(1) @binding(5) var<storage> b: f32;"""
    layout = [
        {0: {"texture": {}}, 1: {"sampler": {}}},
        {5: "dynamic-read-only-storage", 2: "dynamic-uniform"},
    ]
    shaded = pipeline("vec4f(a, b, textureLoad(t, vec2(0), 0).r, 1)", declarations, layout=layout)
    table = ge.Buffer(np.repeat(floats(0.2, 0.4, 0.6), 64), "UNIFORM | STORAGE")
    first = {0: ge.Texture(1, 1, "r8unorm", SAMPLED, np.uint8([9])), 1: ge.Sampler()}

    def draw(x, a, b):
        second = {5: ge.Slice(table, 256 * b, 4), 2: ge.Slice(table, 256 * a, 4)}
        return ge.Draw(shaded, 3, bindings=[first, second], scissor=(x, 0, 1, 4))

    read = yield picture(draw(0, 1, 2), draw(1, 2, 0))
    assert read["image"][0, :2, :3].tolist() == [[102, 153, 9], [153, 51, 9]]


@gallery.test
def test_a_compute_pass_takes_dynamic_offsets_and_writes_come_in_chunks():
    code = """@group(0) @binding(0) var<storage, read_write> word: u32;
    @compute @workgroup_size(1) fn main() { word += ${amount}; }"""
    add = ge.ComputePipeline(
        ge.Shader(code=code, values={"amount": 100}), layout={0: "dynamic-storage"}
    )
    words = ge.Buffer(1024)
    read = yield [
        ge.Write(words, np.arange(250, dtype=np.uint32), offset=4, chunk=48),
        ge.ComputePass(
            [ge.Dispatch(add, {0: ge.Slice(words, at, 4)}, 1) for at in (256, 768, 256)]
        ),
        ge.Read("words", words, "uint32"),
    ]
    expected = [0, *range(250), 0, 0, 0, 0, 0]
    expected[64], expected[192] = 63 + 200, 191 + 100
    assert read["words"].tolist() == expected


@gallery.test
def test_what_a_dynamic_offset_writes_into_a_new_buffer_stays():
    code = """@group(0) @binding(0) var<storage, read_write> word: u32;
    @compute @workgroup_size(1) fn main() { word += 7; }"""
    add, words = (
        ge.ComputePipeline(ge.Shader(code=code), layout={0: "dynamic-storage"}),
        ge.Buffer(512),
    )
    read = yield [
        ge.ComputePass([ge.Dispatch(add, {0: ge.Slice(words, 256, 4)}, 1)]),
        ge.Read("words", words, "uint32"),
    ]
    assert read["words"].tolist() == [0] * 64 + [7] + [0] * 63
