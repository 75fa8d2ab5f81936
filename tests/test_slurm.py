"""The Slurm profile, on a real Slurm."""

from collections import Counter

import pytest

import support
from slurm_cluster import slurm_cluster, submitted

pytestmark = pytest.mark.slow

POLL = ("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2")
SLURM = ("--profile", "slurm", *POLL)
SETTINGS = ("--config", "source=.", "adapter=software")
NO_GPU, ONE_GPU = "N/A", "gres:gpu:1"
CPU_STUDY = """
import gpu_evidence.api as ge

study = ge.Study(
    measure=lambda reference, bench: bench.save("copy", "y", reference["y"]),
    judge=lambda reference, run: [ge.close("y", run["copy"]["y"], reference["y"], 0, "a copy")],
)
"""


@pytest.fixture(scope="module")
def cluster():
    with slurm_cluster() as env:
        yield env


@pytest.fixture
def folder(tmp_path):
    support.expect(support.cli(tmp_path, "new", "poly"), 0)
    return tmp_path


def test_only_measurements_get_a_gpu_and_settings_arrive_as_typed(cluster, folder):
    (folder / "poly/cpu.py").write_text(CPU_STUDY)
    label = "Ann's $(touch expanded) 007"
    run = support.cli(folder, "run", *SLURM, *SETTINGS, f"label={label}", env=cluster)
    support.expect(run, 0, "Report: evidence/index.html")
    assert Counter(submitted(cluster, folder)) == {
        ("reference", "batch", NO_GPU): 1,
        ("measure", "gpu", ONE_GPU): 2,
        ("measure_cpu", "batch", NO_GPU): 2,
        ("judge_reference", "batch", NO_GPU): 1,
        ("judge", "batch", NO_GPU): 4,
    }
    records = folder.glob("evidence/runs/*/poly/record.json")
    assert [support.read(record)["label"] for record in records] == [label] * 4
    assert not (folder / "expanded").exists()
    support.expect(support.cli(folder, "verify", "evidence", "--source", "."), 0, "all pass")


def test_chosen_partitions_measure_again_what_the_login_node_measured(cluster, folder):
    settings = (*SETTINGS, "backends=wgpu")
    support.expect(support.cli(folder, "run", *settings), 0)
    before = support.snapshot(folder / "evidence/runs")
    partitions = {"GPU_EVIDENCE_GPU_PARTITION": "a100", "GPU_EVIDENCE_CPU_PARTITION": "short"}
    profile = ("--profile", support.ROOT / "profiles/slurm", *POLL)
    support.expect(support.snakemake(folder, *profile, *settings, env=cluster | partitions), 0)
    assert submitted(cluster, folder) == [("measure", "a100", ONE_GPU), ("judge", "short", NO_GPU)]
    assert support.snapshot(folder / "evidence/runs") != before


def test_an_error_on_a_node_is_shown_on_the_login_node(cluster, folder):
    (folder / "poly/experiment.py").write_text("misspelt")
    run = support.cli(folder, "run", *SLURM, *SETTINGS, env=cluster)
    support.expect(run, 2, "ERROR in reference poly", "misspelt")
    assert not (folder / "evidence").exists()


def test_a_partition_that_does_not_exist_is_named(cluster, folder):
    env = cluster | {"GPU_EVIDENCE_CPU_PARTITION": "absent"}
    run = support.cli(folder, "run", *SLURM, *SETTINGS, env=env)
    support.expect(run, 2, "invalid partition specified: absent")
