import random
import re

import numpy as np
import pytest

import gpu_evidence.api as ge
from bare_wgpu import device, dispatch
from gpu_evidence.wgsl.for_wgpu import for_wgpu

SHADER = ge.Shader(
    code="""
    const LIGHTS = 2;
    struct Light { position: vec3f, power: f32 }
    struct Job { start: vec2f, steps: u32, shift: i32 }
    struct Scene { view: mat4x3f, lights: array<Light, LIGHTS>, count: atomic<u32> }
    struct List { count: u32, items: array<vec3f> }
    struct Lights { items: array<Light> }
    struct Half { h: f16 }
    struct Flag { on: bool }"""
)
JOB = {"start": (1, 2), "steps": 3, "shift": -4}
LIGHTS = [{"position": (1, 2, 3), "power": 4}, {"position": (5, 6, 7), "power": 8}]
SCENE = {"view": np.arange(12).reshape(3, 4), "lights": LIGHTS, "count": 9}


def random_member(rng, structs, counter, depth=0):
    """A type, and a function that makes a value of it and lists the path of each number."""
    scalar = rng.choice(["u32", "i32", "f32", *["f16"] * ("shader-f16" in device().features)])
    kind = rng.choice(["scalar", "vector", "matrix", *["array", "struct"] * 2 * (depth < 3)])
    if kind == "struct" or depth == 0:
        members = {
            f"m{i}": random_member(rng, structs, counter, depth + 1)
            for i in range(rng.randint(1, 4))
        }
        attributes = ["", "", "", "@align(32)", f"@size({4096 >> 3 * depth})" if depth == 0 else ""]
        lines = [f"{rng.choice(attributes)} {name}: {m[0]}," for name, m in members.items()]
        structs.append(f"struct S{len(structs)} {{ {' '.join(lines)} }}")

        def make_struct(path):
            return {name: make(f"{path}.{name}") for name, (_, make) in members.items()}

        return f"S{len(structs) - 1}", make_struct
    if kind == "array":
        count, (element, make) = rng.randint(1, 3), random_member(rng, structs, counter, depth + 1)
        return f"array<{element}, {count}>", lambda at: [make(f"{at}[{i}]") for i in range(count)]

    def number(path):
        counter.append(path)
        return len(counter)

    rows, columns = rng.randint(2, 4), rng.randint(2, 4)
    if kind == "matrix":
        return f"mat{columns}x{rows}<f32>", lambda at: [
            [number(f"{at}[{column}][{row}]") for column in range(columns)] for row in range(rows)
        ]
    if kind == "vector":
        return f"vec{rows}<{scalar}>", lambda at: [number(f"{at}[{i}]") for i in range(rows)]
    return scalar, number


@pytest.mark.parametrize("seed", range(25))
def test_a_shader_reads_each_value_where_it_was_packed(seed):
    structs, paths = [], []
    name, make = random_member(random.Random(seed), structs, paths)
    values = [make(f"data[{i}]") for i in range(2)]
    code = f"""{"enable f16;" if "f16" in "".join(structs) else ""} {" ".join(structs)}
        @group(0) @binding(0) var<storage> data: array<{name}>;
        @group(0) @binding(1) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(1) fn main() {{
          {"".join(f"out[{i}] = u32({path});" for i, path in enumerate(paths))} }}"""
    packed = ge.pack(ge.Shader(code=code), name, values)
    _, seen = dispatch(for_wgpu(code), packed, np.zeros(len(paths), np.uint32))
    assert seen.tolist() == list(range(1, len(paths) + 1))
    by_field = ge.unpack(ge.Shader(code=code), name, packed)
    assert np.array_equal(ge.pack(ge.Shader(code=code), name, by_field), packed)


def test_a_matrix_multiplies_as_in_numpy():
    code = """struct M { m: mat4x3f, v: vec4f, product: vec3f }
        @group(0) @binding(0) var<storage, read_write> s: M;
        @compute @workgroup_size(1) fn main() { s.product = s.m * s.v; }"""
    m, v, shader = np.arange(12).reshape(3, 4), np.array([1, 2, 3, 4]), ge.Shader(code=code)
    (after,) = dispatch(code, ge.pack(shader, "M", {"m": m, "v": v, "product": (0, 0, 0)}))
    assert ge.unpack(shader, "M", after)["product"].tolist() == [(m @ v).tolist()]


def test_a_leading_axis_and_a_list_of_mappings_give_the_same_array():
    listed = ge.pack(SHADER, "Job", [{**JOB, "steps": steps} for steps in (5, 6, 7)])
    assert listed.shape == (3, 4)
    assert np.array_equal(ge.pack(SHADER, "Job", {**JOB, "steps": [5, 6, 7]}), listed)
    by_field = {"position": [(1, 2, 3), (5, 6, 7)], "power": np.array([4, 8])}
    scene = ge.pack(SHADER, "Scene", {**SCENE, "lights": by_field})
    assert np.array_equal(scene, ge.pack(SHADER, "Scene", SCENE))
    assert scene[16:24].view(np.float32).tolist() == [1, 2, 3, 4, 5, 6, 7, 8]


def test_a_runtime_sized_member_is_as_long_as_its_value():
    packed = ge.pack(SHADER, "List", {"count": 2, "items": [(1, 2, 3), (4, 5, 6)]})
    assert packed[0] == 2
    assert packed[4:].view(np.float32).tolist() == [1, 2, 3, 0, 4, 5, 6, 0]
    assert ge.unpack(SHADER, "List", packed)["items"].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert ge.pack(SHADER, "Lights", {"items": LIGHTS}).nbytes == 32


def test_a_lone_half_takes_two_bytes():
    assert ge.pack(SHADER, "Half", {"h": 1.5}).tobytes() == np.float16(1.5).tobytes()


@pytest.mark.parametrize(
    ("struct", "fields", "message"),
    [
        ("Jobs", JOB, "unknown struct 'Jobs'. Did you mean 'Job'?"),
        ("Job", {**JOB, "step": 1}, "unknown field 'step'. Did you mean 'steps'?"),
        ("Job", {"steps": 1}, "Job lacks a value for start, shift"),
        (
            "Job",
            {**JOB, "start": (1, 2, 3)},
            "Job.start (vec2<f32>) needs the shape (2,), not (3,)",
        ),
        ("Job", {**JOB, "start": 1}, "needs the shape (2,), not ()"),
        ("Job", {**JOB, "start": [1, [2]]}, "Job.start has rows of different lengths"),
        ("Job", {**JOB, "steps": [1, 2], "shift": [1]}, "needs the shape () or (2,), not (1,)"),
        ("Job", {**JOB, "steps": -1}, "Job.steps (u32) cannot hold -1"),
        ("Job", {**JOB, "steps": 1.5}, "cannot hold 1.5"),
        ("Job", {**JOB, "steps": np.nan}, "cannot hold nan"),
        ("Job", {**JOB, "steps": 2**70}, "cannot hold"),
        ("Job", {**JOB, "steps": "3"}, "cannot hold '3'"),
        ("Job", [JOB, {**JOB, "shift": 2**31}], "Job[1].shift (i32) cannot hold 2147483648"),
        ("Job", 5, "Job needs a mapping"),
        ("Half", {"h": 1e6}, "cannot hold 1000000.0"),
        ("Scene", {**SCENE, "view": np.zeros((4, 3))}, "needs the shape (3, 4), not (4, 3)"),
        ("Scene", {**SCENE, "lights": LIGHTS[:1]}, "Scene.lights needs 2 elements, not 1"),
        ("List", {"count": 0, "items": []}, "at least one element"),
        ("List", {"count": [1, 2], "items": [(1, 2, 3)]}, "cannot be in an array"),
        ("Flag", {"on": True}, "cannot hold a bool"),
    ],
)
def test_a_mistake_is_named(struct, fields, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        ge.pack(SHADER, struct, fields)


def test_a_syntax_error_names_its_file_and_line(tmp_path):
    (tmp_path / "a.wgsl").write_text("const a = 1;\n")
    (tmp_path / "b.wgsl").write_text("\nstruct S { a f32 }\n")
    with pytest.raises(ValueError, match=r"b\.wgsl:2: unexpected `f32`"):
        ge.pack(ge.Shader([tmp_path / "a.wgsl", tmp_path / "b.wgsl"]), "S", {})
