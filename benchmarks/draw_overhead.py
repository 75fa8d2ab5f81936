"""CPU time per draw of each player, beside a bare loop that makes the same WebGPU calls.

Both encode and submit the 4,096 draws of `instancing` on one device, in interleaved rounds with
the bare loop timed twice as an A/A control. Run with `python benchmarks/draw_overhead.py`.
"""

from itertools import permutations
from pathlib import Path
from time import perf_counter_ns

import numpy as np
from msgspec import to_builtins

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.launch import launch
from gpu_evidence.backends.browser.server import serving
from gpu_evidence.backends.machine import find_browser
from gpu_evidence.backends.native.adapters import choose_adapter
from gpu_evidence.backends.native.player import Player
from gpu_evidence.backends.native.stopwatch import Stopwatch
from gpu_evidence.experiment.build import build
from gpu_evidence.experiment.folder import ExperimentFolder
from gpu_evidence.experiment.loader import load_experiment
from gpu_evidence.experiment.reference import compute_reference
from gpu_evidence.paths import BUNDLED_EXPERIMENTS
from gpu_evidence.pipeline.machine_lock import machine_lock
from gpu_evidence.pipeline.settings import Settings
from gpu_evidence.program.schema import Program, Time, Variant

DRAWS = 4096
# One pass spans only some 25 steps of a browser's clock.
PASSES = 6
WARMUP_ROUNDS, ROUNDS = 6, 60
MARGIN = 0.1
ARMS = BARE, PLAYER, BARE_AGAIN = range(3)
ORDER = np.ravel([*permutations(ARMS)] * ((WARMUP_ROUNDS + ROUNDS) // 6)).tolist()


def main() -> None:
    experiment = load_experiment(ExperimentFolder(BUNDLED_EXPERIMENTS / "instancing"))
    built = build(experiment, compute_reference(experiment, "quick"))
    assert built.program
    time = next(case for case in built.program.cases if case.name == "batches").steps[-1]
    assert isinstance(time, Time)
    with machine_lock(alone=True):
        report("chrome", *in_chrome(built.page, time.variants[0]))
        report("wgpu", *in_wgpu(built.program, time.variants[0]))


def handles(variant: Variant) -> list[str]:
    """The view, the pipeline and the two vertex buffers, which the bare loop uses too."""
    begin, pipeline, corners, quads, *_ = (call.args[-1] for call in variant.body if call.args)
    used = begin["colorAttachments"][0]["view"], pipeline, corners, quads
    return [argument["$object"] for argument in used]


def in_chrome(files: dict[str, bytes], variant: Variant) -> tuple[str, list[int]]:
    script = Path(__file__).with_suffix(".js").read_text("utf-8")
    given = {"variant": to_builtins(variant), "handles": handles(variant), "order": ORDER}
    with serving(files, isolated=True) as address, launch(Settings()) as chrome:
        page = chrome.browser.new_page()
        page.goto(f"{address}/view.js")
        adapter, times = page.evaluate(script, given | {"draws": DRAWS, "passes": PASSES})
    return adapter, times


def in_wgpu(program: Program, variant: Variant) -> tuple[str, list[int]]:
    adapter = choose_adapter("auto", find_browser())
    player = Player(adapter, program, [], {})
    device = player.calls.device
    view, pipeline, corners, quads = (player.calls[handle] for handle in handles(variant))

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

    stopwatch = Stopwatch(player.calls, stamps=0, batched=True)
    times = [stopwatch.sample(variant, PASSES)[0] if arm == PLAYER else bare() for arm in ORDER]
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
