"""The same measurements on the GPU. Every angle's sine and cosine comes from the host."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

import gpu_evidence.api as ge

from ..shared.lane_sums import LANE_SUMS, summed
from . import metal
from .controls import BUGS
from .interface import CASES, EVENT_DRAWS, EVENT_SEEDS, EVENT_WORDS, rays
from .metal import ALPHAS, GRIDS, SPHERE_SIDE, VIEWS
from .scene import COLOUR_ROW, EVENTS_PER_WORKGROUP, FLOAT32, PARTS, Part

_INTERFACE = ge.Shader(["../shared/fresnel.wgsl", "../shared/random.wgsl", "interface.wgsl"])
_CONDUCTOR = ge.Shader(["../shared/fresnel.wgsl", "../shared/ggx.wgsl", "metal.wgsl"])


def _vec4(rows: ArrayLike) -> ge.Array:
    """Rows of three, padded as WGSL aligns them."""
    return np.pad(np.asarray(rows, np.float32).reshape(-1, 3), ((0, 0), (0, 1)))


def _metal(label: str = "") -> ge.Buffer:
    light = {"light": metal.SPHERE_LIGHT, "irradiance": metal.SPHERE_IRRADIANCE}
    fields = ge.pack(
        _CONDUCTOR, "Metal", {"eta": metal.ETA, "k": metal.K, "alphas": ALPHAS, **light}
    )
    return ge.Buffer(fields, "UNIFORM | COPY_DST", label=label)


METAL = _metal()
RAYS = ge.Buffer(ge.pack(_INTERFACE, "Ray", rays(FLOAT32.critical_step)._asdict()))


def plan(reference: ge.Reference) -> ge.Plan:
    expected = {part: reference[part] for part in PARTS}
    expected["scattered"] = reference["twin/scattered"]

    def steps(part: Part, bug: ge.Bug | None = None) -> list[ge.Step]:
        result = ge.Buffer(4 * expected[part].size)
        expect = None if bug else expected[part].astype(np.float32)
        read = ge.Read(part, result, shape=expected[part].shape, expect=expect)
        return [*_dispatches(part, bug, result), read]

    sound = [step for part in PARTS for step in steps(part)]
    cases = [
        ge.Case("materials", [*sound, *_queries(), *_events(), *_spheres()]),
        *(bug.case(steps(bug.options["part"], bug)) for bug in BUGS),
    ]
    return ge.Plan(cases, actions={"sphere": _sphere_action(), "ray": _ray_action()})


def _dispatches(part: Part, bug: ge.Bug | None, result: ge.Buffer) -> Iterator[ge.Step]:
    shader, adder = _INTERFACE if part == "scattered" else _CONDUCTOR, LANE_SUMS
    if bug and bug.name == "rescaled_energy":
        adder = ge.ComputePipeline(bug.shader(adder.shader))
    elif bug:
        shader = bug.shader(shader)
    if part == "scattered":
        count = len(rays(0).incident)
        yield ge.Dispatch(ge.ComputePipeline(shader, "scatter"), {0: RAYS, 1: result}, count)
    elif part == "normalisation":
        work, totals = summed(ge.ComputePipeline(shader, part), {0: METAL}, (len(ALPHAS),))
        yield work
        for index in range(len(ALPHAS)):
            yield ge.Copy(
                totals, result, size=4, source_offset=16 * index, destination_offset=4 * index
            )
    else:
        pipeline, views = ge.ComputePipeline(shader, part), ge.Buffer(_vec4(VIEWS))
        for index, grid in enumerate(GRIDS):
            bindings = {0: METAL, 2: views, 3: _azimuths(grid)}
            work, totals = summed(pipeline, bindings, (len(VIEWS), len(ALPHAS)), adder)
            yield from (work, ge.Copy(totals, result, destination_offset=index * totals.size))


def _azimuths(grid: int) -> ge.Buffer:
    around = metal.direction(0, 2 * np.pi * metal.midpoints(2 * grid))
    return ge.Buffer(around[:, :2].astype(np.float32))


def _queries() -> Iterator[ge.Step]:
    fields = [{"cosine": cosine, "eta": eta, "k": k} for cosine, eta, k in metal.CONDUCTOR_QUERIES]
    queries = ge.pack(_CONDUCTOR, "Query", fields)
    answers = ge.Buffer(16 * len(queries))
    bindings = {1: answers, 4: ge.Buffer(queries)}
    yield ge.Dispatch(ge.ComputePipeline(_CONDUCTOR, "conductor"), bindings, len(queries))
    yield ge.Read("conductor", answers, shape=(len(queries), 4))

    directions = _vec4(metal.PAIRS)
    brdfs = ge.Buffer(directions.nbytes * len(ALPHAS))
    bindings = {0: METAL, 1: brdfs, 2: ge.Buffer(directions)}
    yield ge.Dispatch(
        ge.ComputePipeline(_CONDUCTOR, "swapped"), bindings, (len(directions), len(ALPHAS))
    )
    yield ge.Read("swapped", brdfs, shape=(len(ALPHAS), len(metal.PAIRS), 2, 4))


def _events() -> Iterator[ge.Step]:
    words, counts = ge.Buffer(4 * EVENT_WORDS.count), ge.Buffer(4 * len(CASES) * len(EVENT_SEEDS))
    first = ge.Buffer(len(CASES) * EVENTS_PER_WORKGROUP // 8)
    workgroups = (EVENT_DRAWS // EVENTS_PER_WORKGROUP, len(EVENT_SEEDS), len(CASES))
    yield EVENT_WORDS.fill(words)
    yield ge.Clear(counts)
    bindings = {0: RAYS, 2: words, 3: counts, 4: first}
    yield ge.Dispatch(ge.ComputePipeline(_INTERFACE, "events"), bindings, workgroups)
    yield ge.Read("reflections", counts, "uint32", (len(CASES), len(EVENT_SEEDS)))
    yield ge.Read("first_events", first, "uint8", (len(CASES), EVENTS_PER_WORKGROUP // 8))


def _draw_spheres(material: ge.Buffer, count: int) -> tuple[ge.Step, ge.Buffer, ge.Buffer]:
    colours, red = (ge.Buffer(size * count * SPHERE_SIDE**2) for size in (16, 4))
    workgroups = (SPHERE_SIDE // 8, SPHERE_SIDE // 8, count)
    bindings = {0: material, 1: colours, 5: red}
    return (
        ge.Dispatch(ge.ComputePipeline(_CONDUCTOR, "spheres"), bindings, workgroups),
        colours,
        red,
    )


def _spheres() -> list[ge.Step]:
    dispatch, colours, red = _draw_spheres(METAL, len(ALPHAS))
    return [
        dispatch,
        ge.Read("red", red, shape=(len(ALPHAS), SPHERE_SIDE, SPHERE_SIDE)),
        ge.Read("row", colours, shape=(SPHERE_SIDE, 4), offset=16 * SPHERE_SIDE * COLOUR_ROW),
    ]


def _sphere_action() -> list[ge.Step]:
    dispatch, colours, _ = _draw_spheres(_metal(label="metal"), 1)
    return [dispatch, ge.Read("radiance", colours, shape=(SPHERE_SIDE, SPHERE_SIDE, 4))]


def _ray_action() -> list[ge.Step]:
    bindings = {0: ge.Buffer(32, label="ray"), 1: (scattered := ge.Buffer(36))}
    dispatch = ge.Dispatch(ge.ComputePipeline(_INTERFACE, "scatter"), bindings, 1)
    return [dispatch, ge.Read("scattered", scattered)]
