"""Collects small cases into one plan, so that each backend starts only once for a file of tests."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import gpu_evidence.api as ge

SIDE = 4
SAMPLED = "TEXTURE_BINDING | RENDER_ATTACHMENT | COPY_SRC | COPY_DST"

# One triangle that covers the target, at the depth Z, and whose back is to the viewer if FLIP < 0.
COVER = """
override Z = 0.5;
override FLIP = 1.0;
@vertex fn vertex_main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  let corner = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i % 3];
  return vec4f(FLIP * corner.x, corner.y, Z, 1);
}
"""


def shader(colour="vec4f(1)", declarations="", vertex=COVER):
    """A fragment shader that returns `colour`, in which `at` is the pixel's position."""
    entry = "@fragment fn fragment_main(@builtin(position) at: vec4f) -> @location(0) vec4f"
    return ge.Shader(code=f"{vertex}{declarations}\n{entry} {{ return {colour}; }}")


def pipeline(colour="vec4f(1)", declarations="", format="rgba8unorm", vertex=COVER, **state):
    return ge.RenderPipeline(shader(colour, declarations, vertex), [format], **state)


def picture(*draws, name="image", clear=(0, 0, 0, 0), **options):
    target = ge.Texture(SIDE, SIDE)
    return [ge.RenderPass([ge.Attachment(target, clear)], draws, **options), ge.Read(name, target)]


def red(image):
    return image[..., 0].tolist()


def lit(*rows):
    """The red channel of a picture that is drawn as rows of `#` and `.`."""
    return [[255 if pixel == "#" else 0 for pixel in row] for row in rows]


def floats(*values):
    return np.array(values, np.float32)


class Gallery:
    def __init__(self):
        self._cases = []
        self._play = cache(lambda backend: ge.play(ge.Plan(self._cases), backend=backend))

    def test(self, case):
        """`case` yields its steps or its `Case`, gets their readbacks back, and then asserts."""
        work = next(case())
        work = work if isinstance(work, ge.Case) else ge.Case("", work)
        self._cases.append(replace(work, name=case.__name__))

        @pytest.mark.parametrize("backend", ["chrome", "wgpu"])
        def test(backend):
            running = case()
            next(running)
            with pytest.raises(StopIteration):
                running.send(self._play(backend)[case.__name__])

        return test
