"""What a scene is, and the two scenes. The Cornell box has the numbers of Mitsuba 3's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from math import cos, radians, sin, tan

import numpy as np

import gpu_evidence.api as ge

Triple = tuple[float, float, float]
MOST_SHAPES = 32
ROULETTE_DEPTH = 5
EYE = (0.0, 0.0, 3.9)
FIELD_OF_VIEW = 39.3077
HALF_VIEW = tan(radians(FIELD_OF_VIEW / 2))

SAMPLES: Mapping[ge.Scale, int] = {"quick": 36, "full": 144}

TIMED: Mapping[ge.Scale, tuple[int, int]] = {"quick": (32, 2), "full": (1024, 64)}
"""Width and samples."""
CONTROL_SAMPLES = 8
TWIN_WIDTH, TWIN_SAMPLES, TWIN_SEED = 32, 3, 5
"""The render whose paths the CPU follows with the same random numbers."""

SCHEDULES = ("megakernel", "wavefront")

WIDTH, TILES = 64, 8


class Kind(IntEnum):
    LAMBERT, METAL, GLASS = range(3)


class Form(IntEnum):
    """Each spans -1 to 1. A rectangle lies in z = 0 and faces +z.

    A wall is a rectangle that never stands between the light and anything, so shadow rays skip it.
    """

    WALL, RECTANGLE, BOX, SPHERE = range(4)


@dataclass(frozen=True)
class Material:
    """`values` is Lambert's albedo or the index of refraction. Only glass has two sides."""

    kind: Kind
    values: Triple
    k: Triple = (0, 0, 0)
    alpha: float = 0


@dataclass(frozen=True)
class Shape:
    """Scaled, turned by `degrees` about the coordinate axis `axis`, and moved to `centre`."""

    form: Form
    material: Material
    centre: Triple
    scale: Triple = (1, 1, 1)
    axis: int = 1
    degrees: float = 0

    @cached_property
    def to_world(self) -> ge.Array:
        c, s = cos(radians(self.degrees)), sin(radians(self.degrees))
        turn = np.roll([[1, 0, 0], [0, c, -s], [0, s, c]], self.axis, axis=(0, 1))
        return np.vstack([np.column_stack([turn * self.scale, self.centre]), [0, 0, 0, 1]])

    @cached_property
    def to_unit(self) -> ge.Array:
        return np.linalg.inv(self.to_world)[:3]


@dataclass(frozen=True)
class Scene:
    """Seen from `EYE` along -z. The first shape is a wall that emits `radiance` from its front.

    Shapes are listed in the order of their forms. A path has at most `depth` segments.
    """

    shapes: Sequence[Shape]
    radiance: Triple
    depth: int

    def __post_init__(self) -> None:
        forms = [shape.form for shape in self.shapes]
        if not 1 <= len(forms) <= MOST_SHAPES or forms[0] != Form.WALL or forms != sorted(forms):
            raise ValueError(
                f"a scene lists its light, then its shapes by form: {MOST_SHAPES} at most"
            )
        if not 1 <= self.depth < 64:
            raise ValueError(f"the depth must lie from 1 to 63, not {self.depth}")

    @cached_property
    def light(self) -> tuple[ge.Array, ge.Array, ge.Array, ge.Array]:
        """A corner, the two edges from it, and their cross product: the normal times the area."""
        u, v, _, centre = self.shapes[0].to_world[:3].T
        return centre - u - v, 2 * u, 2 * v, 4 * np.cross(u, v)

    def form_ends(self) -> dict[str, float]:
        """The override constants: where the shapes of each form end."""
        return {f"{form.name}_END": sum(s.form <= form for s in self.shapes) for form in Form}


_WHITE = Material(Kind.LAMBERT, (0.885809, 0.698859, 0.666422))
_GREEN = Material(Kind.LAMBERT, (0.105421, 0.37798, 0.076425))
_RED = Material(Kind.LAMBERT, (0.570068, 0.0430135, 0.0443706))

CORNELL = Scene(
    [
        Shape(Form.WALL, _WHITE, (0, 0.99, 0.01), (0.23, 0.19, 0.19), axis=0, degrees=90),
        Shape(Form.WALL, _WHITE, (0, -1, 0), axis=0, degrees=-90),
        Shape(Form.WALL, _WHITE, (0, 1, 0), axis=0, degrees=90),
        Shape(Form.WALL, _WHITE, (0, 0, -1)),
        Shape(Form.WALL, _GREEN, (1, 0, 0), degrees=-90),
        Shape(Form.WALL, _RED, (-1, 0, 0), degrees=90),
        Shape(Form.BOX, _WHITE, (0.335, -0.7, 0.38), (0.3, 0.3, 0.3), degrees=-17),
        Shape(Form.BOX, _WHITE, (-0.33, -0.4, -0.28), (0.3, 0.61, 0.3), degrees=18.25),
    ],
    radiance=(18.387, 13.9873, 6.75357),
    depth=8,
)

_CHALK = Material(Kind.LAMBERT, (0.92, 0.92, 0.92))
_BLUE = Material(Kind.LAMBERT, (0.55, 0.72, 0.95))
_ORANGE = Material(Kind.LAMBERT, (0.95, 0.75, 0.5))
_METAL = Material(Kind.METAL, (0.2, 0.9, 1.5), k=(3.9, 2.5, 1.8), alpha=0.15)
_GLASS = Material(Kind.GLASS, (1.5, 1.5, 1.5))

# A closed, pale room with the camera inside: only roulette and the depth limit end a path.
MIXED = Scene(
    [
        Shape(Form.WALL, _CHALK, (0, 0.99, 0.3), (0.6, 0.6, 1), axis=0, degrees=90),
        Shape(Form.WALL, _CHALK, (0, -1, 1.5), (1, 2.5, 1), axis=0, degrees=-90),
        Shape(Form.WALL, _CHALK, (0, 1, 1.5), (1, 2.5, 1), axis=0, degrees=90),
        Shape(Form.WALL, _CHALK, (0, 0, -1)),
        Shape(Form.WALL, _CHALK, (0, 0, 4), degrees=180),
        Shape(Form.WALL, _BLUE, (1, 0, 1.5), (2.5, 1, 1), degrees=-90),
        Shape(Form.WALL, _ORANGE, (-1, 0, 1.5), (2.5, 1, 1), degrees=90),
        Shape(Form.RECTANGLE, _METAL, (0.5, 0.1, -0.7), (0.4, 0.55, 1), degrees=-25),
        Shape(Form.BOX, _CHALK, (-0.45, -0.75, -0.2), (0.3, 0.25, 0.3), degrees=25),
        Shape(Form.SPHERE, _METAL, (-0.45, -0.15, -0.2), (0.35, 0.35, 0.35)),
        Shape(Form.SPHERE, _GLASS, (0.35, -0.59, 0.45), (0.4, 0.4, 0.4)),
    ],
    radiance=(1.5, 1.5, 1.5),
    depth=32,
)

SCENES = {"cornell": CORNELL, "mixed": MIXED}
