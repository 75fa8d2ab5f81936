"""The two scenes in Mitsuba 3."""

from typing import Any

import numpy as np

import gpu_evidence.api as ge

from .estimate import WIDTH, Estimate
from .scene import Form, Kind, Material, Scene
from .scenes import CORNELL

_FORMS = {Form.WALL: "rectangle", Form.RECTANGLE: "rectangle", Form.BOX: "cube"}


class Mitsuba:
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
