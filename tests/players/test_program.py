"""The program as data: what its digest covers, mistakes in plans, and a recorded list of calls."""

from pathlib import Path

import numpy as np
import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.assignment import Assignment
from gpu_evidence.backends.pool import measure_all
from gpu_evidence.experiment.page import page_files
from gpu_evidence.pipeline.settings import Settings
from gpu_evidence.program.compiler import compile_plan
from gpu_evidence.program.files import program_files, read_program
from gpu_evidence.program.schema import (
    DEVICE,
    QUEUE,
    STAGING,
    Call,
    Calls,
    Case,
    Program,
    Read,
    ref,
)
from players.gallery import picture, pipeline

DOUBLE = """@group(0) @binding(0) var<storage, read_write> n: u32;
@compute @workgroup_size(1) fn main() { n *= 2; }"""


def doubling(value=21, code=DOUBLE, workgroups=1, expect=None, **for_the_page):
    n = ge.Buffer(np.uint32([value]))
    dispatch = ge.Dispatch(ge.ComputePipeline(ge.Shader(code=code)), {0: n}, workgroups)
    case = ge.Case("c", [dispatch, ge.Read("n", n, "uint32", expect=expect)])
    return compile_plan(ge.Plan([case], **for_the_page), "doubling", "quick", Path())


def test_the_digest_covers_what_the_gpu_does_and_not_what_the_page_shows():
    plain = doubling()
    actions = {"more": [ge.Clear(ge.Buffer(8))]}
    shown = doubling(expect=np.uint32([42]), assets={"a": np.ones(3)}, actions=actions)
    assert plain.digest == shown.digest == read_program(program_files(shown)).digest
    others = doubling(22), doubling(code=DOUBLE.replace("2", "3")), doubling(workgroups=2)
    assert len({program.digest for program in (plain, *others)}) == 4


@pytest.mark.parametrize("backend", ["chrome", "wgpu"])
def test_calls_in_a_pages_own_order_play_without_a_plan(backend):
    stage = {"module": ref("module")}
    entries = [{"binding": 0, "resource": {"buffer": ref("n")}}]
    recorded = [
        Call(DEVICE, "createBuffer", [{"size": 4, "usage": 0x8C}], "n"),
        Call(QUEUE, "writeBuffer", [ref("n"), 0, {"$bytes": [0, 4]}]),
        Call(DEVICE, "createCommandEncoder", [{"label": "frame"}], "encoder"),
        Call(DEVICE, "createShaderModule", [{"code": DOUBLE}], "module"),
        Call(DEVICE, "createComputePipeline", [{"layout": "auto", "compute": stage}], "double"),
        Call("double", "getBindGroupLayout", [0], "layout"),
        Call(DEVICE, "createBindGroup", [{"layout": ref("layout"), "entries": entries}], "group"),
        Call("encoder", "beginComputePass", [], "pass"),
        Call("pass", "pushDebugGroup", ["twice"]),
        Call("pass", "setPipeline", [ref("double")]),
        Call("pass", "setBindGroup", [0, ref("group")]),
        Call("pass", "dispatchWorkgroups", [1], count=2),
        Call("pass", "popDebugGroup"),
        Call("pass", "end"),
        Call(DEVICE, "createBuffer", [{"size": 4, "usage": 0x9}], STAGING),
        Call("encoder", "copyBufferToBuffer", [ref("n"), 0, ref(STAGING), 0, 4]),
        Call("encoder", "finish", [], "commands"),
        Call(QUEUE, "submit", [[ref("commands")]]),
    ]
    steps = [Calls(recorded), Read("n", "n", [], "uint32", [1], rows=1, row=4, pitch=4)]
    cases, data = [Case(name="c", steps=steps)], np.uint32([5]).tobytes()
    program = Program(experiment="recorded", scale="quick", cases=cases, data=data)
    ((record, arrays),) = measure_all(
        [Assignment(backend, Settings(), program, page_files(program, None))]
    )
    assert not record.cases[0].errors
    assert arrays["c/n"].tolist() == [20]


def drawn(**state):
    return picture(ge.Draw(pipeline(**state), 3))


BOTH = ge.Texture(2, 2, "depth24plus-stencil8")
MISTAKES = {
    "unknown field of GPUPrimitiveState 'frontface'. Did you mean 'frontFace'": lambda: drawn(
        descriptor={"primitive": {"frontface": "cw"}}
    ),
    "RenderPipeline: unknown GPUPrimitiveTopology 'triangles'. Did you": lambda: drawn(
        topology="triangles"
    ),
    "Did you mean 'less-equal'": lambda: drawn(depth=ge.DepthTest(compare="lessequal")),
    "Did you mean 'src-alpha'": lambda: drawn(blend={"color": {"srcFactor": "src_alpha"}}),
    "Did you mean 'rgba8unorm'": lambda: [ge.Read("t", ge.Texture(2, 2, "rgba8-unorm"))],
    "Did you mean 'depth-only'": lambda: [ge.Read("t", ge.Region(BOTH, aspect="depth"))],
    "unknown GPUIndexFormat 'u16'": lambda: picture(
        ge.Draw(pipeline(), 3, indices=ge.Buffer(8, "INDEX"), index_format="u16")
    ),
    "Did you mean 'srcFactor'": lambda: drawn(blend={"color": {"src_factor": "one"}}),
    "Did you mean 'dynamic-uniform'": lambda: drawn(layout={0: "dynamic_uniform"}),
    "choose one by a Region's `aspect`": lambda: [ge.Read("t", BOTH)],
    "does not copy the depth": lambda: [ge.Read("t", ge.Region(BOTH, aspect="depth-only"))],
    "no mip level 1": lambda: [ge.Read("t", ge.Region(BOTH, mip_level=1))],
    "4 bytes of uint8 do not fill 2 x 2 x 1 texels": lambda: [
        ge.WriteTexture(ge.Texture(2, 2), np.zeros(4, np.uint8))
    ],
    "takes uint8, not float32": lambda: [
        ge.WriteTexture(ge.Texture(2, 2), np.ones((2, 2), np.float32))
    ],
    "(2, 3, 4), not (3, 2, 4)": lambda: [
        ge.Read("t", ge.Texture(3, 2, data=np.ones((3, 2, 4), np.uint8)))
    ],
    "a NumPy array or a size in bytes, not list": lambda: [ge.Read("b", ge.Buffer([1.0]))],
    "cannot read [3]": lambda: [ge.Read("b", ge.Buffer(8), offset=-4)],
    "cannot repeat 2.5 times": lambda: [ge.Repeat(2.5, [])],
    "(r, g, b, a), not (1, 0, 0)": lambda: picture(clear=(1, 0, 0)),
    "as in ['subgroups']": lambda: ge.Case("c", [], features="subgroups"),
    "to the Bundle, not its draws": lambda: picture(
        ge.Bundle([ge.Draw(pipeline(), 3, scissor=(0, 0, 1, 1))])
    ),
    "pass it as `code=`": lambda: [ge.Dispatch(ge.ComputePipeline(ge.Shader(DOUBLE)), {}, 1)],
    "`values` lacks b": lambda: [
        ge.Dispatch(ge.ComputePipeline(ge.Shader(code="${a} ${b}", values={"a": 1})), {}, 1)
    ],
    "unknown placeholder 'sise'": lambda: [
        ge.Dispatch(ge.ComputePipeline(ge.Shader(code="${size}", values={"sise": 1})), {}, 1)
    ],
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_refused_with_its_line(words):
    with pytest.raises(ge.SetupError, match=r"\.py:\d+: ") as refusal:
        ge.play(MISTAKES[words]())
    assert words in str(refusal.value)


def test_a_template_spells_python_values_as_wgsl():
    values = {"on": True, "weights": np.array([0.5, 2]), "size": 64}
    shader = ge.Shader(code="${on} array(${weights}) ${ size }u // $5", values=values)
    assert shader.text == "true array(0.5, 2.0) 64u // $5\n"


@pytest.mark.parametrize("backend", ["chrome", "wgpu"])
def test_an_error_in_a_string_points_at_its_line_in_python(backend):
    code = """
    @compute @workgroup_size(1)
    fn main() { let a = misspelt; }
    """
    lines = Path(__file__).read_text().splitlines()
    line = 1 + lines.index("    fn main() { let a = misspelt; }")
    with pytest.raises(ge.PlayError, match=rf"test_program\.py:{line}:25 GPUValidationError"):
        ge.play([ge.Dispatch(ge.ComputePipeline(ge.Shader(code=code)), (), 1)], backend=backend)
