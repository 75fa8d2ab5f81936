import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import support
from experiments.compaction import scene
from experiments.compaction.controls import BUGS
from experiments.compaction.peers import Cub
from experiments.compaction.rig import Rig
from experiments.compaction.scene import Job
from experiments.shared.checksum import checksum
from experiments.shared.dispatch import MOST_WORKGROUPS, covering
from gpu_evidence.api import SetupError

WORDS = st.lists(st.integers(0, 2**32 - 1), min_size=1, max_size=40)


def test_every_backend_passes_and_catches_every_bug(summaries_of):
    _, *runs = summaries_of("compaction").values()
    assert len(runs) == 3
    for summary in runs:
        assert {c["name"] for c in summary["controls"] if c["caught"]} == {bug.name for bug in BUGS}
        details = {check["name"]: check.get("detail") for check in summary["checks"]}
        compared = {check["name"]: check.get("out_of") for check in summary["checks"]}
        assert compared["repeated/audits"] == compared["ordered_repeated/audits"] == 20 * 7
        assert details["ordered/items"] == "32 of 32 parts passed"
        assert details["edges/items"] == "28 of 28 parts passed"
        assert "compaction_share_of_copy" in summary["figures"]
        assert "40 of 40 repeats kept exactly the right ones" in summary["answer"]


def test_the_page_audits_any_length_and_reports_overflow(page_of):
    page = page_of("compaction")

    def audit():
        support.idle(page)
        cells = page.get_by_role("figure", name="Audit of one run").get_by_role("cell")
        return [int(text) for text in cells.all_inner_texts()]

    page.get_by_label("Items", exact=True).fill("5001")
    page.get_by_label("Kept fraction").fill("0.75")
    kept = len(Job(5001, 0.75).kept())
    assert audit() == [kept, 0, 0, 0]
    page.get_by_label("Room for 1,000 items only").check()
    assert audit() == [kept, kept - 1000, 0, 0]
    page.get_by_label("Items", exact=True).fill("0")
    assert audit() == [0, 0, 0, 0]


@given(WORDS, st.randoms(), st.integers(1, 2**32 - 1))
def test_the_checksum_ignores_order_but_no_word(words, random, flipped_bits):
    original = checksum(np.array(words, np.uint32)).tolist()
    random.shuffle(words)
    assert checksum(np.array(words, np.uint32)).tolist() == original
    words[0] ^= flipped_bits
    assert checksum(np.array(words, np.uint32)).tolist() != original


@given(st.integers(1, 2**31), st.sampled_from([1, 64, 256]))
def test_a_covering_grid_is_legal_and_wastes_less_than_a_column(threads, size):
    columns, rows = covering(threads, size)
    assert max(columns, rows) <= MOST_WORKGROUPS
    assert (columns - 1) * rows * size < threads <= columns * rows * size


def test_the_jobs_reach_past_the_limit_on_workgroups():
    assert scene.MANY_TILES.length > MOST_WORKGROUPS * scene.ITEMS_PER_THREAD
    assert max(job.length for job in scene.timed_jobs("full")) > MOST_WORKGROUPS * scene.TILE


def test_impossible_jobs_are_refused():
    with pytest.raises(ValueError, match="fraction from 0 to 1"):
        Job(10, 1.5)
    with pytest.raises(ValueError, match="does not fit"):
        Rig(10).compact(Job(11))


def test_a_missing_compiler_names_the_fix(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="nvcc on PATH"):
        Cub(np.zeros(1, np.uint32))
