"""The same two schedules on the CPU, in NumPy."""

from functools import partial

import numpy as np

import gpu_evidence.api as ge

from ..shared import mirrors
from .judge import batched_timings, queue_verdict
from .scene import CONDITIONS, MODES, RAYS, WIDTH, material_addresses, material_table, thread_order


def measure(reference: ge.Reference, bench: ge.Bench) -> None:
    for condition in CONDITIONS:
        order, layout = condition.split("/")
        inputs = thread_order(order, reference["survivors"]), material_addresses(layout)
        render = partial(_render, *inputs, material_table(layout))
        variants = {mode: ge.HostVariant(partial(render, mode), items=RAYS) for mode in MODES}
        bench.compare(condition, "batched", variants, rounds=30)


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    for condition in CONDITIONS:
        for mode in MODES:
            results = run[condition][f"batched/{mode}/results"]
            name = f"{condition}/{mode}/values"
            yield ge.close(name, results, reference["results"], 1e-12, "float64 rounding")
    verdict = queue_verdict(batched_timings(run))
    yield ge.Answer(f"The same two schedules, written in NumPy, were timed on the CPU. {verdict}")


def _render(
    order: ge.Array, addresses: ge.Array, materials: ge.Array, mode: str
) -> dict[str, ge.Array]:
    results, origins, active = np.zeros((RAYS, 4)), np.empty((RAYS, 3)), np.empty(RAYS, bool)
    hit, origins[order] = mirrors.first_hits(mirrors.camera_origins(order, WIDTH))
    active[order] = hit
    results[:, :3] = mirrors.sky(mirrors.VIEW)
    # The queue is filled by stage 1; the scan looks every ray's flag up again.
    ids = order[hit] if mode == "queue" else order[active[order]]

    onward = mirrors.reflect(mirrors.VIEW, mirrors.FIRST_NORMAL)
    twice = mirrors.second_hits(origins[ids], onward)
    upward = mirrors.reflect(onward, mirrors.SECOND_NORMAL)
    light = np.where(
        twice[:, None], mirrors.SECOND_REFLECTANCE * mirrors.sky(upward), mirrors.sky(onward)
    )
    results[ids] = np.column_stack([materials[addresses[ids], :3] * light, np.where(twice, 2, 1)])
    return {"results": results}


study = ge.Study(measure=measure, judge=judge)
