import json
import random

import numpy as np
import pytest

from bare_wgpu import dispatch
from gpu_evidence.wgsl import syntax, tables
from gpu_evidence.wgsl.module import read_module
from gpu_evidence.wgsl.parser import TreeBuilder, parse
from gpu_evidence.wgsl.tokens import WgslError, line_of, tokenize
from support import ROOT

EVERY_RULE = """
enable f16, subgroups,; requires readonly_and_readwrite_storage_textures;
diagnostic(off, derivative_uniformity);;
/* a /* nested */ comment with // and "quotes" */
alias Δ = array<vec4<f32>, (8 >> 1),>;
struct S { @align(16) @size(32,) a: f32, b: Δ, };
const_assert 1 < 2;
@id(7) override scale: f32;
const mask = 0xffu;
@group(0) @binding(0) var<storage, read_write> s: S;
var<private> p: vec2<i32>= vec2(0x1, -2);
@must_use fn f(q: ptr<function, array<i32, 2>>,) -> @location(0) f32 { return .5e-1f + 0x1.8p1; }
@compute @workgroup_size(1) @diagnostic(warning, a.b) fn main() {
  var a = array(1, 2);
  let r = &a;
  (*r)[0]++; a[1]--; a[0] >>= 1u; _ = f(r); a[0] = a[0]--a[1];
  @diagnostic(off, derivative_uniformity) if a[0] < 1 { return; } else if true {} else { discard; }
  switch a[0] { case 1, 2,: {} case 3, default { break; } }
  switch 1 { default: {} }
  loop { continue; continuing { break if !false; } }
  for (;;) { break; }
  for (var i = 0; i < 2; workgroupBarrier()) { const c = ~1; const_assert(c != 0); }
  while (a[0] > 1) { {;} }
}
"""


def bracketed(expression):
    module = read_module(f"const x = {expression};")

    def spell(node):
        if isinstance(node, syntax.Binary):
            return f"({spell(node.left)} {node.operator} {spell(node.right)})"
        return module.text(node)

    return spell(module.declared["x"].value)


def test_the_shipped_tables_are_those_of_the_grammar():
    assert json.loads(tables.TABLES.read_text())["grammar"] == tables.GRAMMAR.read_text()
    shipped, built = tables.load_parser(TreeBuilder()), tables.build_parser()
    assert set(map(str, shipped.rules)) == set(map(str, built.rules))


def test_each_node_spans_its_children_in_order():
    for node in parse(EVERY_RULE).walk():
        edges = [edge for child in node.children() for edge in (child.start, child.end)]
        assert [node.start, *edges, node.end] == sorted([node.start, *edges, node.end])


def test_every_bundled_shader_parses():
    files = list((ROOT / "workflow").rglob("*.wgsl"))
    assert len(files) > 30
    for file in files:
        assert parse(file.read_text()).declarations


@pytest.mark.parametrize(
    ("text", "templates"),
    [
        ("a < b || c > d", 0),
        ("a < b, c > d", 1),
        ("(a < b) > c", 0),
        ("a<b>>c", 1),
        ("a<b<c>>()", 2),
        ("a<(b > c)>()", 1),
        ("a<b[c > d]>()", 1),
        ("a << b > c", 0),
        ("a <= b > c", 0),
        ("a<b == c>()", 1),
        ("for (; a < b; c = d > e)", 0),
        ("1 < b > c", 0),
        ("var<private> v: vec2<f32>= w", 2),
    ],
)
def test_template_lists_are_told_from_comparisons(text, templates):
    kinds = [token.kind for token in tokenize(text)]
    assert kinds.count("template_start") == kinds.count("template_end") == templates


def test_tokens_know_their_place():
    assert all(EVERY_RULE[token.start : token.end] == token.text for token in tokenize(EVERY_RULE))


def test_operators_bind_as_in_wgsl():
    assert bracketed("a - b - c * d % e") == "((a - b) - ((c * d) % e))"
    assert bracketed("a + 1 <= b << 2 && !c") == "(((a + 1) <= (b << 2)) && !c)"
    assert bracketed("a--b") == "(a - -b)"


@pytest.mark.parametrize(
    ("code", "line", "reason"),
    [
        ("fn f() {\n let x = ;\n}", 2, "unexpected `;`"),
        ("fn f() {\n", 1, "ends too early"),
        ("\n\n/* /* */", 3, "never ends"),
        ("const a = 1;\n#include", 2, "unexpected character '#'"),
        ("const a = a;", 1, "`a` depends on itself"),
        (f"const a = {'(' * 5000}1{')' * 5000};", 1, "nested too deeply"),
    ],
    ids=range(6),
)
def test_an_error_has_its_line(code, line, reason):
    with pytest.raises(WgslError, match=reason) as raised:
        read_module(code)
    assert line_of(code, raised.value.offset) == line


def test_damaged_text_parses_or_raises_its_own_error():
    rng, words = random.Random(1), [token.text for token in tokenize(EVERY_RULE)]
    refused = 0
    for _ in range(300):
        damaged = list(words)
        at = rng.randrange(len(words))
        damaged[at : at + rng.randrange(3)] = rng.choices(words, k=rng.randrange(3))
        try:
            read_module(" ".join(damaged))
        except WgslError:
            refused += 1
    assert 100 < refused < 300


def test_a_name_means_the_nearest_declaration_before_it():
    module = read_module("""
        var<workgroup> a: u32; var<workgroup> b: u32; var<workgroup> c: u32;
        fn main(c: u32) { { let a = a; } let b = c; _ = b; }""")
    assert [each.name for each in module.variables(module.declared["main"], "workgroup")] == ["a"]


def test_constants_have_the_values_that_the_compiler_gives_them():
    declarations = """
        struct P { n: u32, v: vec2f }
        const N = 6; const P0 = P(3, vec2(1.5, 2)); const TABLE = array(4, 5u, 6);
        override given: u32; @id(3) override numbered = 1; override derived = given * 2u + N;"""
    expressions = [
        *("-7 / 2", "-7 % 3", "1u << 31u >> 30u", "0x1Fu & ~3u", "7.9", "0x1.8p1", "1e2f / 8"),
        *("P0.n + TABLE[1]", "P0.v.yx.y * 2", "max(N, 9u)", "ceil(N / 4.0)", "sqrt(16)"),
        *("select(1, 2, N > 5 && true)", "vec3(vec2(1, 2), 3).z", "vec4u(7).w", "vec2f().x"),
        *("countOneBits(255u)", "firstLeadingBit(64u)", "countTrailingZeros(8)", "clamp(N, 0, 4)"),
        *("dot(vec2(1, 2), vec2(3, 4))", "given + 1u", "numbered * 2", "derived"),
    ]
    stores = "".join(f"out[{i}] = i32({each});" for i, each in enumerate(expressions))
    code = f"""{declarations}
        @group(0) @binding(0) var<storage, read_write> out: array<i32>;
        @compute @workgroup_size(1) fn main() {{ {stores} }}"""
    overrides = {"given": 5, "3": 21}
    (compiled,) = dispatch(code, np.zeros(len(expressions), np.int32), constants=overrides)
    module = read_module(code)
    values = [node.statement.value for node in module.declared["main"].body.statements]
    assert [module.integer(value, overrides) for value in values] == compiled.tolist()
