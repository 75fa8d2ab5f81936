"""The short table that ends a run."""

from collections.abc import Mapping
from itertools import zip_longest

from ..evidence.layout import experiment_of
from ..evidence.record import NO_SUBMISSION, WALKTHROUGH_CASE
from ..evidence.stored import target_of
from ..evidence.summary import NO_ERRORS, SOFTWARE_NOTE, Ranking, Summary, Timing

_MOST_FAILURES_SHOWN = 3
_MOST_TIMINGS_SHOWN = 6
_MOST_FAILURES_IN_A_CHECK = 10


def verdict_matrix(summaries: Mapping[str, Summary]) -> list[list[str]]:
    """A header, then a row per experiment."""
    cells = {(experiment_of(u), target_of(u)): _cell(s) for u, s in summaries.items()}
    columns = list(dict.fromkeys(target_of(unit) for unit in sorted(summaries)))
    return [["experiment", *columns]] + [
        [name, *(cells.get((name, column), "-") for column in columns)]
        for name in sorted({name for name, _ in cells})
    ]


def verdict_table(summaries: Mapping[str, Summary]) -> str:
    # Laid out by hand: importing rich would take longer than the rest of a run with nothing to do.
    rows = verdict_matrix(summaries)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    for unit, summary in sorted(summaries.items()):
        failures = failure_lines(summary)
        lines += [f"FAIL {unit}: {line}" for line in failures[:_MOST_FAILURES_SHOWN]]
        if (more := len(failures) - _MOST_FAILURES_SHOWN) > 0:
            lines.append(f"FAIL {unit}: and {more} more")
        lines += [f"note {unit}: {line}" for line in remark_lines(summary, 1)]
        lines += [f"SKIPPED {unit}: {line}" for line in skipped_lines(summary)]
    lines += _timing_lines(summaries)
    return printable("\n".join(lines)) + "\n"


def _timing_lines(summaries: Mapping[str, Summary]) -> list[str]:
    """A ranking stands for its pairs. Each run gets a line before any gets a second."""
    by_run = []
    for unit, summary in sorted(summaries.items()):
        timings = [timing for timing in summary.timings if timing.note != SOFTWARE_NOTE]
        if timings and summary.verdict == "pass" and unit.startswith("runs/"):
            ranked = tuple(f"{ranking.name}: " for ranking in summary.rankings)
            said: list[Ranking | Timing] = [
                *summary.rankings,
                *(t for t in timings if not t.name.startswith(ranked)),
            ]
            by_run.append([f"time {unit}: {each.name}: {each.sentence}" for each in said])
    lines = [line for row in zip_longest(*by_run) for line in row if line]
    more = len(lines) - _MOST_TIMINGS_SHOWN
    return lines if more <= 1 else [*lines[:_MOST_TIMINGS_SHOWN], f"and {more} more timings"]


def failure_lines(summary: Summary) -> list[str]:
    checks = [f"{check.name}: {check.detail}" for check in summary.checks if not check.passed]
    return checks + [f"control {c.name}: {c.detail}" for c in summary.controls if not c.caught]


def _indented(text: str) -> str:
    return text.replace("\n", "\n    ")


def remark_lines(summary: Summary, most: int) -> list[str]:
    lines = [str(remark) for remark in summary.remarks]
    return lines if len(lines) <= most + 1 else [*lines[:most], f"and {len(lines) - most} more"]


def skipped_lines(summary: Summary) -> list[str]:
    return [f"the optional case {name} {need}" for name, need in summary.skipped.items()]


def _cell(summary: Summary) -> str:
    if summary.failed_before:
        return "outdated (failed)"
    if summary.is_flaky:
        return "flaky"
    if summary.skipped:
        return f"{summary.verdict} ({len(summary.skipped)} skipped)"
    return summary.verdict


def printable(text: str) -> str:
    """A stranger's text may hold escape codes for the terminal, which XML also forbids."""
    return "".join(c if c == "\n" or c.isprintable() else " " for c in text)


def _failures_in_a_check(summary: Summary, said: set[str]) -> list[str]:
    """An error stands alone, since what is read after it is stale. `said` has those shown."""
    failures = failure_lines(summary)
    error = next((line for line in failures if line.startswith(f"{NO_ERRORS}: ")), None)
    if error == f"{NO_ERRORS}: {WALKTHROUGH_CASE}: {NO_SUBMISSION}":
        error = None  # It makes no capture stale.
    if error in said:
        return ["  with the same error"]
    shown = [error] if error else failures[:_MOST_FAILURES_IN_A_CHECK]
    lines = [f"  FAIL {_indented(line)}" for line in shown]
    if more := len(failures) - len(shown):
        lines.append(f"  and {more} more" + (", which may follow from that" if error else ""))
    if error:
        said.add(error)
    return lines


def check_report(summaries: Mapping[str, Summary]) -> str:
    """What `check` says: a line for each target, with its failures, and then the answer."""
    lines, answer = [], ""
    said: set[str] = set()
    for target, summary in summaries.items():
        if target == "reference" and summary.verdict == "pass":
            continue
        passed = sum(check.passed for check in summary.checks)
        caught = sum(control.caught for control in summary.controls)
        counts = f"{passed} of {len(summary.checks)} checks hold"
        if summary.controls:
            counts += f", {caught} of {len(summary.controls)} planted bugs are caught"
        counted = "" if summary.verdict == "skipped" else f" ({counts})"
        lines.append(f"{summary.experiment} on {target}: {summary.verdict}{counted}")
        lines += _failures_in_a_check(summary, said)
        lines += [
            f"  note {_indented(line)}" for line in remark_lines(summary, _MOST_FAILURES_IN_A_CHECK)
        ]
        lines += [f"  SKIPPED {line}" for line in skipped_lines(summary)]
        answer = answer or summary.answer
    if answer and all(summary.verdict != "fail" for summary in summaries.values()):
        lines.append(answer)
    return "\n".join(lines)
