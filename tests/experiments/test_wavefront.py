import numpy as np

import support
from experiments.wavefront import scene
from gpu_evidence.paths import BUNDLED_EXPERIMENTS

REJECTED_BY = {
    "capacity_17": ["counters", "values", "queue"],
    "capacity_8000": ["counters", "values", "queue"],
    "stale_counter": ["counters", "queue"],
    "tail": ["counters", "guards"],
    "slot_for_id": ["values"],
}


def test_both_backends_meet_every_deterministic_figure(summaries_of):
    published = support.read(BUNDLED_EXPERIMENTS / "wavefront/published.json")["figures"]
    runs = [s for t, s in summaries_of("wavefront").items() if t.startswith(("chrome", "wgpu"))]
    assert len(runs) == 2
    for run in runs:
        assert "5 of 5 planted bugs are caught, 2 of them behind a perfect picture" in run["answer"]
        assert {c["name"]: c["rejected_by"] for c in run["controls"] if c["caught"]} == REJECTED_BY
        for figure in (f for f in published if f["kind"] == "deterministic"):
            ours, theirs = run["figures"][figure["id"]], figure["value"]
            assert ({k: ours[k] for k in theirs} if isinstance(theirs, dict) else ours) == theirs


def test_the_cpu_is_a_target_with_a_timing_per_condition(summaries_of):
    (cpu,) = (s for t, s in summaries_of("wavefront").items() if t.startswith("cpu-"))
    assert [t["name"] for t in cpu["timings"]] == [f"{c}/batched" for c in scene.CONDITIONS]
    assert all(t["variants"][0]["items_per_second"] > 0 and t["aa"] for t in cpu["timings"])


def test_interleaved_order_starts_and_ends_as_published():
    ids = np.arange(scene.RAYS)
    order = scene.thread_order("interleaved", ids[ids % 128 < 64])
    assert [*order[:4], *order[-3:]] == [0, 64, 1, 65, 16317, 16318, 16319]


def test_page_shows_the_counters_of_a_fault_and_of_the_recovery(page_of):
    page = page_of("wavefront")
    counters = page.get_by_role("figure", name="Counters")
    page.get_by_label("Planted bug").select_option("stale_counter")
    support.idle(page)
    assert "8203" in counters.inner_text()
    page.get_by_role("button", name="All planted bugs, then none").click()
    support.idle(page)
    sound = "count 8192, overflow 0, processed 8192, invalid 0, tail 0, second 4096"
    assert counters.inner_text().rstrip().endswith(f"recovery\t{sound}")
