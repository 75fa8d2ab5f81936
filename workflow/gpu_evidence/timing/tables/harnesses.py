"""The raw samples in the JSON of hyperfine, Google Benchmark and pytest-benchmark."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Struct, convert, field

from ...errors import unknown
from ..protocol import FEWEST_PAIRS
from ..units import NANOSECONDS_IN
from .model import LONGEST_NS, ONLY_CONDITION, Choices, Condition, Unit


@dataclass(frozen=True)
class _Benchmark:
    name: str
    variant: str
    """The name without the parameters."""
    parameters: str
    samples: list[float]
    unit: str = "s"
    quantity: str = "wall"
    failure: str = ""


def read_harness(text: str, choices: Choices) -> list[Condition]:
    # Google Benchmark writes NaN and Infinity, which msgspec's own decoder refuses.
    document = json.loads(text)
    keys = set(document) if isinstance(document, dict) else set()
    for option in ("variant", "condition", "pair", "order", "ignore", "rates"):
        if getattr(choices, option):
            raise ValueError(f"--{option} is for tables, and this is JSON")
    if {"benchmarks", "context"} <= keys:
        runs = convert(document["benchmarks"], list[_GoogleRun])
        advice = "--benchmark_repetitions=20, and without --benchmark_report_aggregates_only"
        return _conditions(_google_benchmark(runs, choices.time or "real_time"), advice)
    if choices.time:
        raise ValueError("--time chooses a clock in a table or in Google Benchmark's JSON only")
    if {"benchmarks", "machine_info"} <= keys:
        tests = convert(document["benchmarks"], list[_PytestTest])
        advice = "--benchmark-json or --benchmark-save-data, and --benchmark-min-rounds=20"
        return _conditions(_pytest_benchmark(tests), advice)
    if "results" in keys:
        commands = convert(document["results"], list[_HyperfineCommand])
        return _conditions([_hyperfine(command) for command in commands], "--runs 20")
    raise ValueError("this JSON is not from hyperfine, Google Benchmark or pytest-benchmark")


class _HyperfineCommand(Struct):
    command: str
    times: list[float] = []
    exit_codes: list[int | None] = []
    """None is for a run that a signal ended."""
    parameters: dict[str, str] = {}


def _hyperfine(result: _HyperfineCommand) -> _Benchmark:
    failure = ""
    if codes := [code for code in result.exit_codes if code != 0]:
        how = "a signal" if codes[0] is None else f"exit code {codes[0]}"
        failure = f"{len(codes)} of {len(result.exit_codes)} runs ended with {how}"
    parameters = ", ".join(f"{name}={value}" for name, value in result.parameters.items())
    return _Benchmark(result.command, result.command, parameters, result.times, failure=failure)


class _GoogleRun(Struct):
    name: str
    run_name: str = ""
    run_type: str = "iteration"
    real_time: float | None = None
    cpu_time: float | None = None
    time_unit: Unit = "ns"
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""


_GOOGLE_CLOCKS = ("real_time", "cpu_time")
_GOOGLE_SETTING = re.compile(
    r"(real|manual|process)_time|(repeats|iterations|min_time|min_warmup_time):.*"
)
_GOOGLE_ARGUMENT = re.compile(r"(.+:)?-?\d+")


def _google_benchmark(runs: list[_GoogleRun], clock: str) -> list[_Benchmark]:
    if clock not in _GOOGLE_CLOCKS:
        raise ValueError(unknown("clock", clock, _GOOGLE_CLOCKS))
    by_name = defaultdict(list)
    for run in runs:
        # A fitted complexity is listed like a benchmark.
        if not run.name.endswith(("_BigO", "_RMS")):
            by_name[run.run_name or run.name].append(run)
    benchmarks = []
    for name, own in by_name.items():
        family, *parts = name.split("/")
        # With manual timing, real_time holds whatever the benchmark reported.
        quantity = "wall" if clock == "real_time" and "manual_time" not in parts else "given"
        parts = [part for part in parts if not _GOOGLE_SETTING.fullmatch(part)]
        arguments = [part for part in parts if _GOOGLE_ARGUMENT.fullmatch(part)]
        variant = "/".join([family, *(part for part in parts if part not in arguments)])
        samples = [
            getattr(run, clock) * NANOSECONDS_IN[run.time_unit]
            for run in own
            if run.run_type == "iteration" and getattr(run, clock) is not None
        ]
        stopped = (run for run in own if run.error_occurred or run.skipped)
        failure = next((run.error_message or run.skip_message or "skipped" for run in stopped), "")
        benchmarks.append(
            _Benchmark(name, variant, "/".join(arguments), samples, "ns", quantity, failure)
        )
    return benchmarks


class _PytestStats(Struct):
    data: list[float] = []


class _PytestOptions(Struct):
    timer: str = ""


class _PytestTest(Struct):
    name: str
    stats: _PytestStats
    group: str | None = None
    param: str | None = None
    params: dict[str, Any] | None = None
    options: _PytestOptions = field(default_factory=_PytestOptions)

    @property
    def function(self) -> str:
        return self.name.partition("[")[0]


def _pytest_benchmark(tests: list[_PytestTest]) -> list[_Benchmark]:
    functions = defaultdict(set)
    for test in tests:
        functions[test.group].add(test.function)
    benchmarks = []
    for test in tests:
        variant, parameters = test.function, [test.param]
        if len(functions[test.group]) == 1 and test.params:
            # One function runs all variants. Its numbers are sizes, and the rest names the variant.
            sizes = {k: v for k, v in test.params.items() if type(v) in (int, float)}
            others = [str(value) for name, value in test.params.items() if name not in sizes]
            variant = f"{variant}[{'-'.join(others)}]" if others else variant
            parameters = [f"{name}={value}" for name, value in sizes.items()]
        condition = ", ".join(filter(None, [test.group, *parameters]))
        quantity = "wall" if test.options.timer == "perf_counter" else "given"
        benchmarks.append(_Benchmark(test.name, variant, condition, test.stats.data, "s", quantity))
    return benchmarks


def _conditions(benchmarks: list[_Benchmark], advice: str) -> list[Condition]:
    """Benchmarks with the same parameters are compared. If no two share theirs, all are."""
    if not benchmarks:
        raise ValueError("it lists no benchmarks")
    ran = [benchmark for benchmark in benchmarks if not benchmark.failure]
    if not ran:
        raise ValueError(f"every benchmark failed; {benchmarks[0].name}: {benchmarks[0].failure}")
    if (most := max(len(benchmark.samples) for benchmark in ran)) < 2:
        found = "one sample of each benchmark" if most else "summaries, not samples"
        raise ValueError(f"it holds {found}. Measure again with {advice}.")
    groups = defaultdict(list)
    for benchmark in benchmarks:
        groups[benchmark.parameters or ONLY_CONDITION].append(benchmark)
    if len(groups) == len(benchmarks):
        return [_condition(ONLY_CONDITION, [b.name for b in benchmarks], benchmarks, advice)]
    return [
        _condition(name, [benchmark.variant for benchmark in group], group, advice)
        for name, group in groups.items()
    ]


def _condition(name: str, variants: list[str], group: list[_Benchmark], advice: str) -> Condition:
    times, failed, seen = {}, {}, Counter[str]()
    for given, benchmark in zip(variants, group, strict=True):
        seen[given] += 1
        variant = given if seen[given] == 1 else f"{given} #{seen[given]}"
        ns = np.array(benchmark.samples) * NANOSECONDS_IN[benchmark.unit]
        if benchmark.failure:
            failed[variant] = f"{variant} failed: {benchmark.failure}"
        elif not ns.size:
            failed[variant] = f"{variant} has summaries, not samples"
        elif not np.all((ns >= 0) & (ns <= LONGEST_NS)):
            failed[variant] = f"{variant} has a sample that cannot be a duration"
        else:
            times[variant] = ns
    is_short = any(len(ns) < FEWEST_PAIRS for ns in times.values())
    notes = [f"For enough samples, measure again with {advice}."] if is_short else []
    quantity = "wall" if all(benchmark.quantity == "wall" for benchmark in group) else "given"
    return Condition(name, times, paired=False, quantity=quantity, failed=failed, notes=notes)
