"""Both scenes under both schedules: small for the per-pixel tests, then large for the timing."""

from functools import cache

import numpy as np

import gpu_evidence.api as ge

from ..shared.dispatch import uniform_words
from .controls import BUGS
from .scene import (
    CONTROL_SAMPLES,
    EYE,
    HALF_VIEW,
    MIXED,
    MOST_SHAPES,
    ROULETTE_DEPTH,
    SAMPLES,
    SCENES,
    SCHEDULES,
    TILES,
    TIMED,
    TWIN_SAMPLES,
    TWIN_SEED,
    TWIN_WIDTH,
    WIDTH,
    Scene,
)

_SHADING = [
    "../shared/random.wgsl",
    "../shared/hemisphere.wgsl",
    "../shared/fresnel.wgsl",
    "../shared/ggx.wgsl",
    "scene.wgsl",
    "scatter.wgsl",
    "path.wgsl",
]
_MEGAKERNEL = ge.Shader([*_SHADING, "megakernel.wgsl"])
_WAVEFRONT = ge.Shader([*_SHADING, "../shared/queue.wgsl", "wavefront.wgsl"])
_DEVELOP = ge.Shader("develop.wgsl")
_IN_FLOATS, _IN_HALVES = (ge.ComputePipeline(_DEVELOP, e) for e in ("in_floats", "in_halves"))
# Bounds a dispatch to some milliseconds on a fast GPU, and so far below a slow one's watchdog.
_SEGMENTS_PER_DISPATCH = 1 << 29
# Keeps a thread below the 65,535 loop iterations after which lavapipe gives up.
_SAMPLES_PER_THREAD = 64
_PATHS_PER_WAVE = 1 << 22
# Its 128 threads stride over the queue.
_PATHS_PER_WORKGROUP = 1024

_LIVE_WIDTH = 128


class Renderer:
    """A square film that gathers samples until it is cleared."""

    def __init__(self, scene: Scene, width: int, megakernel: ge.Shader = _MEGAKERNEL) -> None:
        if width % TILES or not 0 < width * width <= _PATHS_PER_WAVE:
            raise ValueError(f"the width must be a multiple of {TILES} up to 2048, not {width}")
        self.width, self._depth = width, scene.depth
        self.film = ge.Buffer(32 * width * width)
        self._data = {
            0: ge.Buffer(_pack_scene(scene), "UNIFORM"),
            1: ge.Buffer(_pack_surfaces(scene), "STORAGE"),
            3: self.film,
        }
        self._megakernel, self._segment, self._gather = _pipelines(
            tuple(scene.form_ends().items()), megakernel
        )
        self._waves: dict[int, list[ge.Buffer]] = {}

    def render(self, schedule: str, samples: int, seed: int = 1) -> list[ge.Command]:
        return [ge.Clear(self.film), *self.add(schedule, samples, seed)]

    def add(self, schedule: str, samples: int, seed: int = 1) -> list[ge.Command]:
        pixels = self.width**2
        if schedule == "megakernel":
            step, batch = _SEGMENTS_PER_DISPATCH // (pixels * self._depth), self._whole_paths
        else:
            step, batch = _PATHS_PER_WAVE // pixels, self._wave
        step = min(step, _SAMPLES_PER_THREAD)
        counts = (min(step, samples - done) for done in range(0, samples, step))
        return [command for count in counts for command in batch(count, seed)]

    def read_cells(self, name: str, cells: int) -> list[ge.Step]:
        """(cells, cells, 2, 4): mean and fewest samples, then standard error."""
        target = ge.Buffer(32 * cells * cells)
        bindings = {0: uniform_words(self.width, cells), 1: self.film, 2: target}
        develop = ge.Dispatch(_IN_FLOATS, bindings, (cells // 8, cells // 8))
        return [develop, ge.Read(name, target, shape=(cells, cells, 2, 4))]

    def read_pixels(self, name: str) -> list[ge.Step]:
        """(width, width, 2, 3): the bits of mean and standard error as f16."""
        width, target = self.width, ge.Buffer(12 * self.width**2)
        bindings = {0: uniform_words(width, width), 1: self.film, 3: target}
        develop = ge.Dispatch(_IN_HALVES, bindings, (width // 8, width // 8))
        return [develop, ge.Read(name, target, np.uint16, (width, width, 2, 3))]

    def _whole_paths(self, samples: int, seed: int) -> list[ge.Command]:
        bindings = self._data | {2: uniform_words(self.width, samples, seed)}
        return [ge.Dispatch(self._megakernel, bindings, (self.width // 8, self.width // 8))]

    def _wave(self, samples: int, seed: int) -> list[ge.Command]:
        paths, settings = samples * self.width**2, uniform_words(self.width, samples, seed)
        sizes = 64 * paths, 64 * paths, 16 * paths, 4 * 64
        *queues, finished, lengths = self._waves.setdefault(paths, list(map(ge.Buffer, sizes)))
        fixed = self._data | {2: settings, 6: finished, 7: lengths}
        groups = -(-paths // _PATHS_PER_WORKGROUP)
        segments = [
            ge.Dispatch(
                self._segment,
                fixed | {4: queues[stage % 2], 5: queues[1 - stage % 2], 8: uniform_words(stage)},
                groups,
            )
            for stage in range(self._depth)
        ]
        bindings = {2: settings, 3: self.film, 6: finished}
        gather = ge.Dispatch(self._gather, bindings, (self.width // 8, self.width // 8))
        return [ge.Clear(lengths), ge.ComputePass([*segments, gather])]


def _pack_scene(scene: Scene) -> ge.Array:
    # WGSL multiplies these matrices from the left, so it takes their transposes.
    to_unit = np.zeros((MOST_SHAPES, 4, 3))
    to_unit[: len(scene.shapes)] = [shape.to_unit.T for shape in scene.shapes]
    light = ("light_corner", "light_u", "light_v", "light_area_normal")
    fields = dict(zip(light, scene.light, strict=True)) | {"to_unit": to_unit}
    camera = {"eye": EYE, "half_view": HALF_VIEW}
    paths = {"radiance": scene.radiance, "depth": scene.depth, "roulette_depth": ROULETTE_DEPTH}
    return ge.pack(_MEGAKERNEL, "Scene", {**fields, **camera, **paths})


def _pack_surfaces(scene: Scene) -> ge.Array:
    surfaces = [{"to_unit": s.to_unit.T, "material": vars(s.material)} for s in scene.shapes]
    return ge.pack(_MEGAKERNEL, "Surface", surfaces)


@cache
def _pipelines(
    constants: tuple[tuple[str, float], ...], megakernel: ge.Shader
) -> tuple[ge.ComputePipeline, ge.ComputePipeline, ge.ComputePipeline]:
    return (
        ge.ComputePipeline(megakernel, constants=dict(constants)),
        ge.ComputePipeline(_WAVEFRONT, "segment", constants=dict(constants)),
        ge.ComputePipeline(_WAVEFRONT, "gather", constants=dict(constants)),
    )


def plan(reference: ge.Reference) -> ge.Plan:
    samples = SAMPLES[reference.scale]
    cases = []
    actions: dict[str, list[ge.Step]] = {}
    for name, scene in SCENES.items():
        small, live = Renderer(scene, WIDTH), Renderer(scene, _LIVE_WIDTH)
        actions[f"{name}/clear"] = [ge.Clear(live.film)]
        for schedule in SCHEDULES:
            steps = [*_tiles(small, schedule, samples, "tiles"), *small.read_pixels("pixels")]
            cases.append(ge.Case(f"{name}-{schedule}", steps))
            more = ge.Submit(live.add(schedule, 1))
            actions[f"{name}/{schedule}"] = [more, *live.read_cells("film", _LIVE_WIDTH)]
        cases.append(_twin(name))
    for bug in BUGS:
        faulty = Renderer(MIXED, WIDTH, bug.shader(_MEGAKERNEL))
        cases.append(bug.case(_tiles(faulty, "megakernel", CONTROL_SAMPLES, "tiles")))
    cases += [_timed(name, *TIMED[reference.scale]) for name in SCENES]
    return ge.Plan(cases, actions=actions)


def _tiles(renderer: Renderer, schedule: str, samples: int, name: str) -> list[ge.Step]:
    return [ge.Submit(renderer.render(schedule, samples)), *renderer.read_cells(name, TILES)]


def _twin(scene: str) -> ge.Case:
    """The second dispatch has to go on with the samples where the first ended."""
    renderer, steps = Renderer(SCENES[scene], TWIN_WIDTH), list[ge.Step]()
    for name in SCHEDULES:
        first = renderer.render(name, 1, TWIN_SEED)
        steps.append(ge.Submit([*first, *renderer.add(name, TWIN_SAMPLES - 1, TWIN_SEED)]))
        steps.append(ge.Read(name, renderer.film, shape=(TWIN_WIDTH, TWIN_WIDTH, 2, 4)))
    steps += [*renderer.read_cells("tiles", TILES), *renderer.read_pixels("pixels")]
    return ge.Case(f"{scene}-twin", steps)


def _timed(scene: str, width: int, samples: int) -> ge.Case:
    renderer = Renderer(SCENES[scene], width)
    steps = [step for name in SCHEDULES for step in _tiles(renderer, name, samples, name)]
    paths = width * width * samples
    # The number of samples in the film's last pixel.
    count = ge.Read("samples", renderer.film, "uint32", 1, offset=renderer.film.size - 20)
    variants = {
        name: ge.Variant(renderer.render(name, samples), reads=[count], items=paths)
        for name in SCHEDULES
    }
    return ge.Case(f"{scene}-timed", [*steps, ge.Compare("time", variants, rounds=10)])
