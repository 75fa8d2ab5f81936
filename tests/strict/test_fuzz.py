"""Whatever wgpu compiles, strict can rewrite, and wgpu compiles the result."""

import random

import pytest
import wgpu

from bare_wgpu import device
from gpu_evidence.backends.strict.instrument import instrument
from gpu_evidence.wgsl.for_wgpu import for_wgpu

DECLARATIONS = """
struct S { f: f32, v: vec3f, m: mat3x3f, a: array<vec2i, 2>, u: u32 }
alias Row = array<f32, 3>;
const TABLE = array(vec3(1, 2, 3), vec3(4, 5, 6));
override N = 2u;
@group(0) @binding(0) var<storage, read_write> all_s: array<S>;
@group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
@group(0) @binding(2) var image: texture_2d<f32>;
var<workgroup> shared_s: array<S, N * 2u>;
var<private> row: Row;
fn twice(p: ptr<function, f32>) -> f32 { *p *= 2; return *p; }
"""
# For each type, ways to make it from others. Those of `PLACES` can also be assigned to.
PLACES = {
    "S": ["all_s[{i}]", "shared_s[{i}]", "local", "(*p)", "*&all_s[{u}]"],
    "f": ["({S!}).f", "row[{i}]", "({v!})[{i}]", "({v!}).y", "({m!})[{i}][{u}]"],
    "v": ["({S!}).v", "({m!})[{i}]", "p.v"],
    "m": ["({S!}).m"],
    "u": ["({S!}).u"],
}
VALUES = {
    "S": [],
    "f": [
        *("sqrt({f})", "pow({f}, 2)", "({f} - -{f})", "dot({v}, {v})", "({v})[{i}]", "f32({u})"),
        *("twice(&local.f)", "modf({f}).fract", "atan2(1, {f})", "sin({f})"),
    ],
    "v": [
        *("normalize({v})", "({m} * {v})", "({v} * {m})", "({f} * {v})", "({v}).zxy"),
        *("vec3f(TABLE[{i}])", "vec3({f}, 1, 2)", "transpose({m})[{i}]", "mix({v}, {v}, 0.5)"),
        *("textureLoad(image, ({S}).a[{i}], {i}).rgb", "select({v}, {v}, {f} < {f})"),
    ],
    "m": ["({m} * {m})", "mat3x3({v}, {v}, {v})", "(2 * {m})"],
    "u": ["atomicAdd(&count, {u})", "arrayLength(&all_s)", "({u} >> 1)", "array({u}, 1)[{i}]"],
    "i": ["{u}", "({S}).a[{u}].x", "i32({f})", "1", "N", "TABLE[1][{u}]"],
}
SIMPLEST = {"S": "local", "f": "local.f", "v": "local.v", "m": "local.m", "u": "local.u", "i": "l"}
STATEMENTS = [
    *("{S!} = {S};", "{f!} += 1;", "{v!} *= {m};", "{v!} /= {f};", "{u!}++;", "{u!} <<= {u};"),
    *(
        "_ = {v};",
        "if {f} > 0 || {u} == 1 BEGIN return; END",
        "for ({f!} = 0; {u} < 2; {u!}--) BEGIN END",
    ),
    *("BEGIN let q = &({m!}); let r = &q[{i}]; (*r)[{i}] = {f}; END", "workgroupBarrier();"),
    "switch {u} BEGIN case 1: BEGIN {f!} = {f}; END default BEGIN END END",
    "loop BEGIN continuing BEGIN {u!} = {u}; break if {f} > 1; END END",
]


def expand(rng, text, depth):
    """Fills each `{type}` with an expression, and each `{type!}` with a place."""
    while "{" in text:
        before, _, rest = text.partition("{")
        wanted, _, after = rest.partition("}")
        kind = wanted[0]
        choices = PLACES.get(kind, []) + ([] if wanted.endswith("!") else VALUES[kind])
        inner = expand(rng, rng.choice(choices), depth - 1) if depth else SIMPLEST[kind]
        text = before + inner + after
    return text


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 30))]
)
def test_random_valid_shaders_stay_valid(seed):
    rng, valid = random.Random(seed), 0
    for _ in range(20):
        body = "\n".join(expand(rng, each, 3) for each in rng.sample(STATEMENTS, 3))
        code = f"""{DECLARATIONS}
            @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) l: u32) {{
              var local = S(); let p = &shared_s[l];
              {body.replace("BEGIN", "{").replace("END", "}")}
            }}"""
        try:
            device().create_shader_module(code=for_wgpu(code))
        except wgpu.GPUError:
            continue
        valid += 1
        rewritten = instrument(code, "compute", "main", {})
        assert not [each for each in rewritten.remarks if each.kind == "unchecked"], code
        module = device().create_shader_module(code=rewritten.code)
        device().create_compute_pipeline(layout="auto", compute={"module": module})
    assert valid > 15
