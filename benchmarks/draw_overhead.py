"""CPU time per draw of each player, beside a bare loop that makes the same WebGPU calls.

Both encode and submit the 4,096 draws of `instancing` on one device, in interleaved rounds with
the bare loop timed twice as an A/A control. Run with `python benchmarks/draw_overhead.py`.
"""

import json
import tempfile
import zlib
from pathlib import Path
from time import perf_counter_ns

import numpy as np

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.launch import launch
from gpu_evidence.backends.browser.server import serving
from gpu_evidence.backends.machine import find_browser
from gpu_evidence.backends.native.adapters import choose_adapter
from gpu_evidence.backends.native.player import Player
from gpu_evidence.experiment.build import build_reference
from gpu_evidence.experiment.folder import ExperimentFolder
from gpu_evidence.paths import BUNDLED_EXPERIMENTS
from gpu_evidence.pipeline.machine_lock import machine_lock
from gpu_evidence.pipeline.settings import Settings
from gpu_evidence.program.objects import Json
from gpu_evidence.timing.protocol import schedule

DRAWS = 4096
# One pass spans only some 25 steps of a browser's clock.
PASSES = 6
WARMUP_ROUNDS, ROUNDS = 6, 60
MARGIN = 0.1
ARMS = BARE, PLAYER, BARE_AGAIN = range(3)
ORDER = schedule(len(ARMS), WARMUP_ROUNDS + ROUNDS)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, machine_lock(alone=True):
        build_reference(
            ExperimentFolder(BUNDLED_EXPERIMENTS / "instancing"), "quick", Path(scratch)
        )
        folder = Path(scratch, "page")
        plan = json.loads((folder / "plan.json").read_bytes())
        batches = next(case for case in plan["cases"] if case["name"] == "batches")
        individual = batches["steps"][-1]["variants"][0]
        report("chrome", *in_chrome(folder, individual))
        report("wgpu", *in_wgpu(folder, plan, individual))


def in_chrome(folder: Path, variant: Json) -> tuple[str, list[int]]:
    script = Path(__file__).with_suffix(".js").read_text("utf-8")
    with serving(folder, isolated=True) as address, launch(Settings()) as chrome:
        page = chrome.browser.new_page()
        page.goto(f"{address}/plan.json")
        adapter, times = page.evaluate(
            script, {"variant": variant, "order": ORDER, "draws": DRAWS, "passes": PASSES}
        )
    return adapter, times


def in_wgpu(folder: Path, plan: Json, variant: Json) -> tuple[str, list[int]]:
    adapter, data = (
        choose_adapter("auto", find_browser()),
        zlib.decompress((folder / "data.bin").read_bytes()),
    )
    player = Player(adapter, [], {}, plan["resources"], data)
    resources, device = player.resources, player.resources.device
    (command,) = variant["body"]
    view = resources[command["colours"][0]["texture"]].create_view()
    pipeline = resources[command["draws"][0]["pipeline"]]
    corners, quads = (resources[name] for name in command["draws"][0]["vertices"])

    def bare() -> int:
        device.queue.submit([device.create_command_encoder().finish()])
        device.queue.on_submitted_work_done_sync()
        start = perf_counter_ns()
        encoder = device.create_command_encoder()
        colours = [{"view": view, "load_op": "clear", "store_op": "store"}]
        for _ in range(PASSES):
            render = encoder.begin_render_pass(color_attachments=colours)
            render.set_pipeline(pipeline)
            render.set_vertex_buffer(0, corners)
            render.set_vertex_buffer(1, quads)
            for first in range(DRAWS):
                render.draw(6, 1, 0, first)
            render.end()
        device.queue.submit([encoder.finish()])
        taken = perf_counter_ns() - start
        device.queue.on_submitted_work_done_sync()
        return taken

    stopwatch = player.stopwatch(variant, stamps=0, span=True)
    times = [stopwatch.sample(PASSES)[0] if arm == PLAYER else bare() for arm in ORDER]
    return adapter.identity.name, times


def report(backend: str, adapter: str, times_ns: list[int]) -> None:
    bare, player, again = (np.array(times_ns)[np.equal(ORDER, arm)][-ROUNDS:] for arm in ARMS)
    timing = ge.judge_pairs(
        backend, {"bare": bare, "player": player}, margin=MARGIN, first_again=again
    )
    print(f"{backend} on {adapter}, medians of {ROUNDS} rounds")
    print(f"  bare loop {np.median(bare) / (PASSES * DRAWS):8.1f} ns a draw")
    print(f"  player    {np.median(player) / (PASSES * DRAWS):8.1f} ns a draw")
    if timing.ratio is not None:
        print(f"  player / bare = {timing.ratio:.3f} ({timing.low:.3f} to {timing.high:.3f})")
    print(f"  at a margin of {MARGIN:.0%}: {timing.verdict} ({timing.reason})")


if __name__ == "__main__":
    main()
