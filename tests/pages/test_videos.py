"""A video follows the virtual clock."""

import io
import struct

import pytest
from PIL import Image

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.existing import visit
from visits import DEVICE, DONE, run_of

FRAMES, FRAME_MS, GREY_STEP = 6, 70, 40
SHOWS = f"""{DEVICE}
const context = document.querySelector("canvas").getContext("webgpu");
context.configure({{device, format: "rgba8unorm", usage: 16 | 2}});
video.onended = () => window.done = true;
function draw() {{
  const to = {{texture: context.getCurrentTexture()}};
  device.queue.copyExternalImageToTexture({{source: video}}, to, [16, 16]);
  const encoder = device.createCommandEncoder();
  encoder.beginComputePass().end();
  device.queue.submit([encoder.finish()]);
  NEXT(draw);
}}
video.requestVideoFrameCallback(draw);"""
SCRIPTED = """const video = document.createElement("video");
video.loop = video.muted = true;
video.src = "greys.webm";
await video.play();"""
TAG = "<video id=video src=greys.webm autoplay muted></video>"


def greys():
    """A WebM file of ever lighter frames. A lossy WebP picture is a key frame of VP8."""

    def element(name, *parts):
        body = b"".join(parts)
        return bytes.fromhex(name) + struct.pack(">Q", 1 << 56 | len(body)) + body

    def cluster(n):
        Image.new("L", (16, 16), GREY_STEP * n).save(picture := io.BytesIO(), "WEBP")
        block = element("a3", b"\x81\0\0\x80", picture.getvalue()[20:])
        return element("1f43b675", element("e7", struct.pack(">H", FRAME_MS * n)), block)

    duration = element("4489", struct.pack(">d", FRAMES * FRAME_MS))
    info = element("1549a966", element("2ad7b1", struct.pack(">I", 10**6)), duration)
    size = element("e0", element("b0", b"\x10"), element("ba", b"\x10"))
    track = element("ae", element("d7", b"\1"), element("83", b"\1"), element("86", b"V_VP8"), size)
    segment = element("18538067", info, element("1654ae6b", track), *map(cluster, range(FRAMES)))
    return element("1a45dfa3", element("4282", b"webm")) + segment


@pytest.mark.parametrize(
    ("body", "start", "again", "last"),
    [
        ("", SCRIPTED, "video.requestVideoFrameCallback", ge.Frames(1)),
        pytest.param(TAG, "", "requestAnimationFrame", DONE, marks=pytest.mark.slow),
    ],
    ids=["scripted", "tag"],
)
def test_a_video_moves_on_with_the_frames(browser, body, start, again, last):
    script = f"<script type=module>{start}{SHOWS.replace('NEXT', again)}</script>"
    page = f"{body}<canvas width=16 height=16></canvas>{script}"
    site = {"index.html": page.encode(), "greys.webm": greys()}
    steps = [step for name in "abc" for step in (ge.Frames(5), ge.CaptureCanvas(name))]
    walkthrough = ge.Walkthrough(folder="site", steps=[*steps, last], patience=20)
    shown = run_of(visit(browser, site, walkthrough, str))["page"]
    assert [round(shown[name][0, 0, 0] / GREY_STEP) for name in "abc"] == [1, 2, 3]
