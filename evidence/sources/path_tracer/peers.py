"""The megakernel beside Mitsuba 3: the same images, and the time for the Cornell box.

At scale=quick Mitsuba runs on the CPU, and the times mean nothing.
"""

from collections.abc import Callable, Mapping
from math import isqrt
from time import perf_counter_ns
from typing import Any

import numpy as np

import gpu_evidence.api as ge

from ..shared.speed import median_us, speedup
from .checks import Estimate, pool, pooled_tests, z_test
from .plan import Renderer
from .scene import CORNELL, SAMPLES, SCENES, TILES, WIDTH, Form, Kind, Material, Scene

_RACES: Mapping[ge.Scale, tuple[str, int, int]] = {
    "quick": ("scalar_rgb", 256, 2),
    "full": ("cuda_ad_rgb", 1024, 256),
}
"""Mitsuba's variant, width and samples."""

_FORMS = {Form.WALL: "rectangle", Form.RECTANGLE: "rectangle", Form.BOX: "cube"}

_ROUNDS = 6
_NO_NOISIER = "speed must not be bought with noise"


class Mitsuba:
    """The two scenes in Mitsuba 3."""

    def __init__(self, variant: str) -> None:
        try:
            import drjit
            import mitsuba

            mitsuba.set_variant(variant)
        except ImportError as error:
            raise ge.SetupError(
                f"Mitsuba's {variant} cannot start: {error}. Run `pip install mitsuba`;"
                " scale=full also needs an NVIDIA GPU with OptiX."
            ) from error
        self._mi, self._dr = mitsuba, drjit
        self.version = str(mitsuba.__version__)

    def load(self, scene: Scene, width: int) -> Any:
        """The Cornell box is Mitsuba's own, so that our copy of its numbers is checked too."""
        description = self._mi.cornell_box()
        description["sensor"]["film"] |= {"width": width, "height": width}
        description["sensor"]["film"]["rfilter"] = {"type": "box"}
        if scene is not CORNELL:
            kept = {key: description[key] for key in ("type", "sensor")}
            description = kept | self._contents(scene)
        return self._mi.load_dict(description)

    def render(self, loaded: Any, samples: int, seed: int) -> Any:
        """Returns once the image is complete, wherever it lies."""
        image = self._mi.render(loaded, spp=samples, seed=seed)
        self._dr.eval(image)
        self._dr.sync_thread()
        return image

    def estimate(self, scene: Scene, side: int) -> Estimate:
        """With side x side samples a pixel. They are stratified, so the error is overstated."""
        fine = np.array(self.render(self.load(scene, side * WIDTH), 1, 0), np.float64)
        samples = fine.reshape(WIDTH, side, WIDTH, side, 3).transpose(1, 3, 0, 2, 4)
        return Estimate.of_samples(samples.reshape(-1, WIDTH, WIDTH, 3))

    def _contents(self, scene: Scene) -> dict[str, Any]:
        contents: dict[str, Any] = {"integrator": {"type": "path", "max_depth": scene.depth}}
        for index, shape in enumerate(scene.shapes):
            contents[f"shape{index}"] = {
                "type": _FORMS.get(shape.form, "sphere"),
                "to_world": self._mi.ScalarTransform4f(shape.to_world),
                "bsdf": _bsdf(shape.material),
            }
        contents["shape0"]["emitter"] = {"type": "area", "radiance": _rgb(scene.radiance)}
        return contents


def _bsdf(material: Material) -> dict[str, Any]:
    if material.kind == Kind.LAMBERT:
        return {"type": "diffuse", "reflectance": _rgb(material.values)}
    if material.kind == Kind.GLASS:
        return {"type": "dielectric", "int_ior": material.values[0], "ext_ior": 1.0}
    # Mitsuba's masking is separable; at this alpha it differs from ours by far less than the noise.
    optics = {"eta": _rgb(material.values), "k": _rgb(material.k)}
    return {"type": "roughconductor", "distribution": "ggx", "alpha": material.alpha} | optics


def _rgb(values: tuple[float, ...]) -> dict[str, Any]:
    return {"type": "rgb", "value": [float(value) for value in values]}


def measure(reference: ge.Reference, bench: ge.Bench) -> None:
    variant, width, samples = _RACES[reference.scale]
    mitsuba, gpu = Mitsuba(variant), bench.gpu()
    bench.version("mitsuba", f"{mitsuba.version} {variant}")
    for name, scene in SCENES.items():
        renderer, count = Renderer(scene, WIDTH), SAMPLES[reference.scale]
        steps = [*renderer.render("megakernel", count), *renderer.read_pixels("pixels")]
        bench.save(name, "ours", gpu.play(steps)["pixels"])
        theirs = mitsuba.estimate(scene, isqrt(count)).packed()
        bench.save(name, "mitsuba", theirs.astype(np.float16).view(np.uint16))
    _race(bench, gpu, mitsuba, width, samples)


def _race(bench: ge.Bench, gpu: ge.Gpu, mitsuba: Mitsuba, width: int, samples: int) -> None:
    renderer, loaded = Renderer(CORNELL, width), mitsuba.load(CORNELL, width)
    develop, read = renderer.read_cells("image", width)

    def ours(seed: int) -> None:
        # Reading one word waits for the GPU.
        render = ge.Submit(renderer.render("megakernel", samples, seed))
        gpu.play([render, develop, ge.Read("done", renderer.film, shape=1)])

    racers = {
        "ours": _Racer(ours, lambda _: gpu.play([read])["image"][:, :, 0, :3]),
        "mitsuba": _Racer(lambda seed: mitsuba.render(loaded, samples, seed), np.array),
    }
    paths = width * width * samples
    variants = {
        name: ge.ClockedVariant(racer.batch, racer.outputs, items=paths)
        for name, racer in racers.items()
    }
    bench.compare("race", "time", variants, rounds=_ROUNDS)
    # Mitsuba's own variance is its squared error. Ours is taken against its mean image, less that
    # image's variance, so that any bias of ours counts.
    our_images, their_images = (np.array(racer.images, np.float64) for racer in racers.values())
    variance = their_images.var(axis=0, ddof=1)
    squared = np.mean((our_images - their_images.mean(axis=0)) ** 2, axis=0)
    errors = squared - variance / len(their_images), variance
    bench.save("race", "squared_errors", [pool(error, TILES) for error in errors])


class _Racer:
    """Renders with ever new seeds by the wall clock, and keeps the last images off the clock."""

    def __init__(self, render: Callable[[int], Any], fetch: Callable[[Any], ge.Array]) -> None:
        self._render, self._fetch, self._seed = render, fetch, 1
        self.images: list[ge.Array] = []

    def batch(self, repeats: int) -> float:
        start = perf_counter_ns()
        for _ in range(repeats):
            self._seed += 1
            image = self._render(self._seed)
        elapsed = perf_counter_ns() - start
        self.images = [*self.images, self._fetch(image)][-_ROUNDS:]
        return elapsed

    def outputs(self) -> dict[str, ge.Array]:
        estimate = Estimate.of_samples(np.array(self.images, np.float64))
        return {"tiles": estimate.pooled(TILES).packed()}


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    agreeing = 0
    for name in SCENES:
        ours, theirs = (Estimate.unpacked(run[name][side]) for side in ("ours", "mitsuba"))
        checks = [z_test("pixels", ours, theirs), *pooled_tests(ours, theirs)]
        agreeing += all(check.passed for check in checks)
        yield from ge.under(name, checks)
        cpu = Estimate.unpacked(reference[name])
        yield from ge.under(f"{name}/reference", pooled_tests(cpu, theirs))
    race = run["race"]
    ours, theirs = (Estimate.unpacked(race[f"time/{side}/tiles"]) for side in ("ours", "mitsuba"))
    yield from ge.under("race", pooled_tests(ours, theirs))
    our_errors, their_errors = race["squared_errors"]
    error_ratio = our_errors.mean() / their_errors.mean()
    median_tile = np.median(our_errors.sum(axis=2) / their_errors.sum(axis=2))
    yield ge.at_most("race/median_tile_error", median_tile, 1.1, _NO_NOISIER)
    # A few pixels on the light's edge hold two thirds of the error. Simulating their coverage gives
    # the whole image's ratio a standard deviation of 4% at scale=full, and a useless 13% at quick.
    if reference.scale == "full":
        reason = f"{_NO_NOISIER}; an equally good renderer fails with 1 choice of seeds in 200"
        yield ge.at_most("race/squared_error", error_ratio, 1.1, reason)
    yield ge.Figure(
        "squared_error_over_mitsuba", error_ratio, "our mean squared error over Mitsuba's"
    )
    time = race.comparison("time")
    lead = speedup(time, "ours", over="mitsuba")
    if reference.scale == "full" and lead:
        yield ge.Figure("paths_over_mitsuba", lead, "our paths a second over Mitsuba's")
        yield ge.Figure("median_us", median_us(time))
        yield ge.Answer(
            f"On the box's eight shapes the megakernel is {lead:.1f} times as fast as Mitsuba's"
            f" cuda_ad_rgb, a general renderer, at {error_ratio:.2f} times its mean squared error.",
            rests_on=[time],
        )
    else:
        yield ge.Answer(
            f"In {agreeing} of {len(SCENES)} scenes the megakernel's image matches Mitsuba's within"
            " the noise in every pixel; the speed shows only at scale=full on a GPU."
        )


study = ge.Study(measure=measure, judge=judge)
