"""How checks, targets, figures and timings are put into words."""

import html
import re
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpu_evidence.api as ge
from gpu_evidence.evidence.record import Adapter
from gpu_evidence.evidence.summary import SOFTWARE_NOTE, Ranking, Summary, Timing
from gpu_evidence.experiment.readme import parse_readme, without_markup
from gpu_evidence.judge.tally import Tally, absent
from gpu_evidence.report.code import highlighted, with_links
from gpu_evidence.report.figures import parts_of
from gpu_evidence.report.formatting import outcome, share_used
from gpu_evidence.report.introduction import Introduction
from gpu_evidence.report.targets import device_name
from gpu_evidence.report.verdicts import verdict_table


def summary_of(*findings):
    tally = Tally("e", "quick")
    tally.hear(lambda: findings)
    return tally.close()


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (ge.at_most("c", 2, 1.67e-6, ""), "2 > 1.67e-06"),
        (ge.at_most("c", 1.00001, 1, ""), "1.00001 > 1"),
        (ge.at_most("c", 0.5, 1, ""), "0.5 ≤ 1"),
        (ge.at_least("c", 1, 2, ""), "1 < 2"),
        (ge.at_least("c", 3, 2, ""), "3 ≥ 2"),
        (ge.at_most("c", 0, 0, ""), "exactly 0, as required"),
        (ge.close("c", np.nan, 1, 1, ""), "no finite value to compare"),
        (ge.equal("c", np.arange(2000), 0, ""), "1,999 of 2,000 values differ"),
        (ge.all_of("c", [ge.equal("p", [1, 1], 1, "")] * 3), "0 of 6 values differ"),
        (ge.holds("c", [True, False], ""), "1 of 2 conditions fail"),
        (ge.holds("c", True, ""), "as expected"),
        (ge.refuses("c", {"word": lambda: int("x")}, ""), "0 of 1 bad inputs are accepted"),
        (absent("c", [], ""), "no problems"),
        (absent("c", ["a"], ""), "1 problem"),
    ],
)
def test_a_check_shows_the_true_relation_or_what_it_counts(check, words):
    (result,) = summary_of(check).checks
    assert outcome(result) == words
    assert result.passed or share_used(result) is None


def test_a_failed_run_has_no_answer():
    answer = ge.Answer("All is well.")
    assert summary_of(answer, ge.holds("c", True, "")).answer == "All is well."
    assert summary_of(answer, ge.holds("c", False, "")).answer == ""


@pytest.mark.parametrize(
    ("name", "model", "software", "expected"),
    [
        ("nvidia", "(NVIDIA, Vulkan (NVIDIA NVIDIA H100 (0x0002)), NVIDIA)", False, "NVIDIA H100"),
        ("apple", "(Apple, ANGLE Metal Renderer: Apple M2, Unspecified)", False, "Apple M2"),
        ("amd", "(AMD, AMD Radeon 780M (0x15BF) Direct3D11, D3D11)", False, "AMD Radeon 780M"),
        ("intel gen-12lp", "", False, "intel gen-12lp"),
        ("SwiftShader Device (Subzero)", "", True, "SwiftShader"),
        ("llvmpipe (LLVM 15.0.6, 256 bits)", "", True, "llvmpipe"),
    ],
)
def test_a_gpu_has_one_name_in_the_browser_and_outside(name, model, software, expected):
    record = SimpleNamespace(adapter=Adapter(name, software, {"model": model}))
    assert device_name(record) == expected


def test_a_dictionary_is_shown_whole():
    figure = {"n": 3, "by size": {"small": {"a": 0.5, "b": list(range(14))}}}
    numbers = ", ".join(map(str, range(14)))
    assert parts_of(figure, 4) == [("n", "3"), ("by size small", f"a 0.5 · b {numbers}")]


@given(st.text("ab1 <>&\"'/*#@\\\n\r\f"), st.sampled_from(["a.wgsl", "a.py", "a.js", "a"]))
def test_highlighting_keeps_every_line_as_it_is(text, name):
    lines = [html.unescape(re.sub("</?[bius]>", "", line)) for line in highlighted(name, text)]
    assert lines == text.removesuffix("\n").split("\n")


def test_only_a_known_file_is_linked():
    files = {"a b.wgsl": "sources/e/a b.wgsl"}
    linked = with_links("<a b.wgsl:3:7> other/a b.wgsl:4", files, "report/")
    link = '<a href="report/sources/e/a%20b.wgsl.html#L3">a b.wgsl:3</a>'
    assert linked == f"&lt;{link}:7&gt; other/a b.wgsl:4"


def test_a_run_ends_with_a_few_timings_from_hardware():
    def timed(count, note=""):
        fixed = {"verdict": "same", "reason": "", "margin": 0.01, "rounds": 9, "variants": []}
        names = ["all: b against a", *(f"t{n}" for n in range(count))]
        timings = [Timing(name=name, sentence="a pair", note=note, **fixed) for name in names]
        rankings = [Ranking("all", "a leads", [])]
        head = {"experiment": "e", "verdict": "pass", "sources": "", "scale": "quick"}
        return Summary(timings=timings, rankings=rankings, **head)

    runs = {"runs/a/e": timed(9), "runs/b/e": timed(0), "runs/c/e": timed(2, SOFTWARE_NOTE)}
    lines = verdict_table(runs).splitlines()[2:]
    assert lines[:2] == ["time runs/a/e: all: a leads", "time runs/b/e: all: a leads"]
    assert lines[2:] == [*(f"time runs/a/e: t{n}: a pair" for n in range(4)), "and 5 more timings"]


def test_an_authors_words_carry_no_path_into_a_summary(tmp_path):
    words, tally = f"from {tmp_path}/limits.csv", Tally("e", "quick")
    findings = [
        ge.at_most(words, 0, 1, words),
        ge.Figure("source", {words: [words]}),
        ge.Answer(words),
        ge.Picture("picture", words, lambda: None),
    ]
    tally.hear(lambda: findings)
    published = repr([tally.close(), tally.drawings])
    assert str(tmp_path) not in published
    assert published.count("from <path>") == 6


def test_a_finding_is_left_out_while_what_it_may_be_about_fails():
    items = "- [Blur](blur) is right.\n  - Always.\n- [Sort](./sort/) is right.\n- All is right."
    stored = [SimpleNamespace(experiment=name) for name in ("blur", "sort")]
    about = Introduction(parse_readme(f"## Findings\n{items}", "e"), stored)
    assert len(about.findings([])) == 3
    assert [finding.text for finding in about.findings(["sort"])] == [
        "[Blur](blur) is right. Always."
    ]


def test_a_live_page_shows_a_question_without_its_markdown():
    question = "Is [the *blur*](blur.wgsl)\n`a < b`?<!-- a note --> ![](x.png)"
    assert without_markup(question).strip() == "Is the blur a < b?"
