"""Plain bugs for every bundled shader file, and the planting of one in a live page."""

from typing import NamedTuple

from shown import failed_names, press, text

_PLANT = """([old, bug]) => {
  const compile = GPUDevice.prototype.createShaderModule;
  GPUDevice.prototype.createShaderModule = function ({ code, ...rest }) {
    return compile.call(this, { ...rest, code: code.replaceAll(old, bug) });
  };
}"""


class ShaderBug(NamedTuple):
    experiment: str
    file: str
    """As the experiment's plan names it."""
    old: str
    new: str

    def __str__(self):
        return f"{self.experiment}: {self.file}: {self.new}"


def assert_page_finds(page, bug):
    """Runs the page with the bug, which must fail by its results and not by a refused shader."""
    page.evaluate(_PLANT, [bug.old, bug.new])
    press(page, "Run")
    assert text(page, "Verdict").startswith("Fail")
    assert "no errors" not in failed_names(page)


_BY_EXPERIMENT = {
    "compaction": [
        ("ordered.wgsl", "(items >> vec4u(8u)) <", "(items >> vec4u(9u)) <"),
        ("compact.wgsl", "output[slots.y] = four.items[1]", "output[slots.y] = four.items[0]"),
        ("baselines.wgsl", "1u)] = input[i]", "1u)] = i"),
        ("baselines.wgsl", "= copy_source[i]", "= copy_source[0]"),
        ("audit.wgsl", "select(0u, i, IN_ORDER)", "select(i, 0u, IN_ORDER)"),
        ("../shared/checksum.wgsl", "&checksum[1], part.y", "&checksum[1], part.x"),
        ("../shared/scramble.wgsl", "mixed >> 13u", "mixed >> 12u"),
    ],
    "convergence": [
        ("grid.wgsl", "share * f32(LANES))", "share * 0.0)"),
        ("grid.wgsl", "faces[group.x] = pixel.face", "faces[group.x] = 0u"),
        ("layers.wgsl", "nearest - sqrt(", "nearest + sqrt("),
        ("paths.wgsl", "throughput /= SURVIVAL", "throughput *= SURVIVAL"),
        ("../shared/hemisphere.wgsl", "sqrt(u) * on_circle(v)", "u * on_circle(v)"),
        ("../shared/lane_sums.wgsl", "total += part", "total = part"),
        ("../shared/box.wgsl", "vec3f(0.1, 0.7, 0.1)", "vec3f(0.1, 0.1, 0.7)"),
    ],
    "direct_light": [
        ("../shared/estimators.wgsl", "RADIANCE * bsdf_density", "RADIANCE * 1.01 * bsdf_density"),
        ("probe.wgsl", "albedo(FLOOR) * share", "albedo(LEFT) * share"),
        ("../shared/box_probe.wgsl", "sum += value", "sum = value"),
        ("../shared/box_render.wgsl", "+ index] = pixel.face", "+ index] = 0u"),
        ("../shared/random.wgsl", "2u * (index ^ key) + 1u", "2u * (index ^ key)"),
    ],
    "ibl": [("lighting.wgsl", "lighting.albedo * light", "light")],
    "instancing": [
        ("quads.wgsl", "srgb(fragment.colour)", "fragment.colour"),
        ("../shared/colour.wgsl", "1.0 / 2.4", "1.0 / 2.2"),
    ],
    "keyframes": [
        ("rotate.wgsl", "point + pose.w", "point - pose.w"),
        ("axes.wgsl", "vec3u(0u, 1u, 2u)", "vec3u(1u, 0u, 2u)"),
        ("rod.wgsl", "0.0)).xy, 0.5", "0.0)).yx, 0.5"),
    ],
    "materials": [
        ("../shared/fresnel.wgsl", "ratio * cos_i - sqrt", "ratio * cos_i + sqrt"),
        ("../shared/ggx.wgsl", "(4.0 * cos_i * cos_o)", "(4.0 * cos_i)"),
        ("interface.wgsl", "< share) << bit", "< share) << (31u - bit)"),
        ("metal.wgsl", "(query.cosine, query.eta", "(1.0, query.eta"),
    ],
    "path_tracer": [
        ("scatter.wgsl", "material.values * (cos_i * INVERSE_PI)", "material.values * INVERSE_PI"),
        ("develop.wgsl", "sqrt(variances) / f32(side * side)", "sqrt(variances)"),
        ("megakernel.wgsl", "camera_path(place.xy,", "camera_path(place.yx,"),
        ("path.wgsl", "throughput / survival", "throughput"),
        ("scene.wgsl", "select(leave, enter, enter > 0.0)", "leave"),
        ("wavefront.wgsl", "= path.radiance; }", "= path.throughput; }"),
    ],
    "raster": [
        ("quads.wgsl", "vec4f(position, 1.0), uv)", "vec4f(position, 1.0), uv.yx)"),
        ("changes.wgsl", "later[plane] == first[plane]", "later[plane] != first[plane]"),
    ],
    "scheduling": [
        ("scene_mirrors.wgsl", "ray.throughput * sky(", "vec3f(1.0) * sky("),
        ("scene_synthetic.wgsl", "(*ray).origin.yzx", "(*ray).origin.xyz"),
        ("article.wgsl", "id = incoming[id];", "id = incoming[0];"),
        ("audit.wgsl", "^ fixed.y)", "^ fixed.x)"),
        ("megakernels.wgsl", "      depth = 0u;", "      depth = 1u;"),
        ("ray.wgsl", "depth + u32(survived)", "depth"),
        ("tuned.wgsl", "outgoing[slot] = id", "outgoing[slot] = slot"),
        ("../shared/queue.wgsl", "return broadcast + place", "return place"),
    ],
    "skinning": [("skin.wgsl", "slot.weights.x * (", "slot.weights.y * (")],
    "spring": [("spring.wgsl", "(job, state.x, state.y)", "(job, state.x, state.x)")],
    "triangle": [("triangle.wgsl", "position.y, 0.5, 1.0)", "position.y, 0.5, 1.1)")],
    "wavefront": [
        ("wavefront.wgsl", "WIDTH = 128u", "WIDTH = 129u"),
        ("../shared/mirrors.wgsl", "abs(p.y) < 0.5", "p.y < 0.5"),
    ],
}
BUGS = {name: [ShaderBug(name, *bug) for bug in bugs] for name, bugs in _BY_EXPERIMENT.items()}
