"""The evidence in this repository, which is also the oldest that later releases must open."""

import platform

import pytest

from gpu_evidence.evidence.stored import open_evidence
from support import ROOT, cli, expect

PLAIN_X86 = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Nehalem",
}


@pytest.mark.parametrize("cpu", [{}, PLAIN_X86] if platform.machine() == "x86_64" else [{}])
def test_it_verifies_whatever_the_cpus_last_bits(cpu):
    expect(cli(ROOT, "verify", "evidence", env=cpu), 0, "all pass")


def test_it_is_current_and_small():
    assert {item.summary.verdict for item in open_evidence(ROOT / "evidence")} == {"pass"}
    assert sum(file.stat().st_size for file in (ROOT / "evidence").rglob("*")) < 25e6


def test_the_docs_quote_it_truly():
    expect(cli(ROOT, "quotes"), 0)
