"""Generated kernels that are sound by construction, each also with one fault planted in it."""

import random
from dataclasses import dataclass

import numpy as np
import pytest

import gpu_evidence.api as ge

WORKGROUPS = 3
# For each kind of element: its type, a value of it from `x`, and a u32 from a value `{}`.
ELEMENTS = [
    ("u32", "x", "{}"),
    ("vec2u", "vec2u(x, 1u)", "{}.x"),
    ("Cell", "Cell(vec3f(), array(x, x))", "{}.words[1]"),
    ("array<u32, 2>", "array(x, x + 1u)", "{}[x % 2u]"),
]


@dataclass
class Exchange:
    """Each lane writes its own element of an array, and after a barrier reads another's."""

    name: str
    space: str
    element: tuple[str, str, str]
    shift: int
    style: str
    rounds: int

    def declarations(self, lanes, binding):
        element, name = self.element[0], self.name
        if self.space == "workgroup":
            variable = f"var<workgroup> {name}: array<{element}, {lanes}>;"
        else:
            variable = (
                f"@group(0) @binding({binding}) var<storage, read_write> {name}: array<{element}>;"
            )
        return f"{variable} fn get_{name}(i: u32) -> {element} {{ return {name}[i]; }}"

    def statements(self, lanes, fault):
        name, (_, value, number) = self.name, self.element
        first = "first" if self.space == "storage" else "0u"
        right, wrong = "workgroupBarrier();", "storageBarrier();"
        if self.space == "storage":
            right, wrong = wrong, right
        own, other = f"{first} + l", f"{first} + (l + {self.shift}u) % {lanes}u"
        own = {"shared element": f"{first} + l / 2u", "write past the end": f"{own} + 1u"}.get(
            fault, own
        )
        other = {
            "read past the end": f"{first} + l + 1u",
            "negative index": f"i32({first} + l) - 1",
            "another workgroup": f"(first + l + {lanes}u) % {WORKGROUPS * lanes}u",
        }.get(fault, other)
        write, read = {
            "plain": (f"{name}[{own}] = {value};", f"{name}[{other}]"),
            "function": (f"{name}[{own}] = {value};", f"get_{name}(u32({other}))"),
            "pointer": (f"let p = &{name}[{own}]; *p = {value};", f"(*(&{name}))[{other}]"),
        }[self.style]
        between = {"no barrier": "", "wrong barrier": wrong}.get(fault, right)
        after = "" if fault == "no barrier before the next round" else right
        return (
            f"for (var k = 0u; k < {self.rounds}u; k++) {{\n"
            f"{write}\n{between}\nx = 3u * x + {number.format(read)};\n{after}\n}}"
        )

    def faults(self):
        races = ["no barrier", "wrong barrier", "shared element"]
        races += ["another workgroup"] if self.space == "storage" else []
        races += ["no barrier before the next round"] if self.rounds > 1 else []
        overruns = ["read past the end", "write past the end", "negative index"]
        return dict.fromkeys(races, "race") | dict.fromkeys(overruns, "bounds")


def steps(shader_of, exchanges, lanes, faults):
    declared = [each.declarations(lanes, binding) for binding, each in enumerate(exchanges, 1)]
    body = [each.statements(lanes, faults.get(each.name)) for each in exchanges]
    lines = [
        "struct Cell { at: vec3f, words: array<u32, 2> }",
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;",
        *declared,
        f"@compute @workgroup_size({lanes})",
        "fn main(@builtin(local_invocation_index) l: u32, @builtin(workgroup_id) w: vec3u) {",
        f"let first = {lanes}u * w.x; var x = first + l;",
        *body,
        "out[first + l] = x; }",
    ]
    count, strides = WORKGROUPS * lanes, dict(zip(ELEMENTS, (4, 8, 32, 8), strict=True))
    bindings = {0: ge.Buffer(4 * count)} | {
        binding: ge.Buffer(count * strides[each.element])
        for binding, each in enumerate(exchanges, 1)
        if each.space == "storage"
    }
    work = ge.Dispatch(ge.ComputePipeline(shader_of("\n".join(lines))), bindings, WORKGROUPS)
    return [work, ge.Read("out", bindings[0], "uint32")]


@pytest.mark.parametrize(
    "seed", [*range(16), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(16, 100))]
)
def test_a_planted_fault_is_found_and_the_original_is_clean(shader_of, play, seed):
    rng = random.Random(seed)
    lanes = rng.choice([2, 5, 16, 33, 64])
    exchanges = [
        Exchange(
            name,
            rng.choice(["workgroup", "storage"]),
            rng.choice(ELEMENTS),
            rng.randrange(1, lanes),
            rng.choice(["plain", "function", "pointer"]),
            rng.randint(1, 3),
        )
        for name in "abc"[: rng.randint(1, 3)]
    ]
    case, arrays = play(steps(shader_of, exchanges, lanes, {}))
    assert not case.hazards
    assert np.array_equal(
        arrays["out"], play(steps(shader_of, exchanges, lanes, {}), strict=False)[1]["out"]
    )

    victim = rng.choice(exchanges)
    fault, kind = rng.choice(list(victim.faults().items()))
    case, _ = play(steps(shader_of, exchanges, lanes, {victim.name: fault}))
    assert kind in {hazard.kind for hazard in case.hazards}, fault
    assert all(victim.name in hazard.subject.split()[-1] for hazard in case.hazards)
