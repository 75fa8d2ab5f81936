"""The two scenes. The Cornell box has the numbers of Mitsuba 3's `cornell_box()`."""

from .scene import Form, Kind, Material, Scene, Shape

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
