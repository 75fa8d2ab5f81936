"""Equal time instead of equal rounds: each estimator gets 200 ms of this machine's CPU."""

import time

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import GREY, PROBE
from ..shared.estimators import ESTIMATORS, IN_THE_BOX
from ..shared.uniforms import Twister
from .scene import SEEDS

BUDGET_NS = 200_000_000
WARM_UP_ROUNDS = 4096
ROUNDS_PER_LOOK = 256


def timed_run(estimator: str, seed: int, budget_ns: int = BUDGET_NS) -> tuple[float, int, int]:
    """The estimate, its rounds and the nanoseconds that they took."""
    IN_THE_BOX.mean(estimator, PROBE, WARM_UP_ROUNDS, Twister(seed).uniforms)
    uniforms, total, batches = Twister(seed).uniforms, 0.0, 0
    start, elapsed = time.perf_counter_ns(), 0
    while not batches or elapsed < budget_ns:
        total += IN_THE_BOX.mean(estimator, PROBE, ROUNDS_PER_LOOK, uniforms)[0]
        batches += 1
        elapsed = time.perf_counter_ns() - start
    return GREY * total / batches, batches * ROUNDS_PER_LOOK, elapsed


def measure(reference: ge.Reference, bench: ge.Bench) -> None:
    runs: dict[str, list[tuple[float, int, int]]] = {estimator: [] for estimator in ESTIMATORS}
    for turn, seed in enumerate(SEEDS):
        for estimator in np.roll(ESTIMATORS, -turn).tolist():
            runs[estimator].append(timed_run(estimator, seed))
    for estimator, rows in runs.items():
        columns = zip(*rows, strict=True)
        for name, column in zip(("estimates", "rounds", "elapsed_ns"), columns, strict=True):
            bench.save(estimator, name, column)


def judge(reference: ge.Reference, run: ge.Run) -> ge.Findings:
    """The errors are reported and never asserted, since the clock decides where a run stops."""
    errors = {}
    for estimator in ESTIMATORS:
        case = run[estimator]
        errors[estimator] = np.mean((case["estimates"] - reference["grids/mean"][-1]) ** 2)
        reason = "errors at equal time compare only if every run used its whole budget"
        yield ge.at_least(f"budget/{estimator}", case["elapsed_ns"], BUDGET_NS, reason)
        yield ge.Figure(f"timed_mse_{estimator}", errors[estimator])
        yield ge.Figure(f"timed_rounds_{estimator}", case["rounds"])
        yield ge.Figure(f"timed_elapsed_ms_{estimator}", case["elapsed_ns"] / 1e6)
    listed = ", ".join(f"{error:.1e} for {estimator}" for estimator, error in errors.items())
    yield ge.Answer(
        f"After {BUDGET_NS / 1e6:.0f} ms on this CPU the mean squared error is {listed}."
    )


study = ge.Study(measure=measure, judge=judge)
