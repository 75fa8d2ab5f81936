"""How often the timing procedure is wrong, on a simulated GPU whose truth is known.

The real calibration, order of arms and verdict run; only the clock and the kernel are made up.
"""

import math
from collections import Counter
from functools import partial

import numpy as np

from gpu_evidence.evidence.record import Timed, TimedVariant
from gpu_evidence.report.tables import markdown_table
from gpu_evidence.timing.comparison import Comparison
from gpu_evidence.timing.protocol import comparison_paces
from gpu_evidence.timing.samples import Samples
from gpu_evidence.timing.sampling import take_samples

KERNEL_NS = 7_000
CLOCK_STEPS_NS = (1, 32, 1_000, 65_536, 100_000)
RUNS = 1000
MARGIN = 0.01


class SimulatedGpu:
    """Skewed noise, 5% outliers of 1.5 to 4 times, drift, and two kinds of order effect."""

    def __init__(self, seed: int, step_ns: int, noise: float) -> None:
        self._random = np.random.default_rng(seed)
        self._step_ns, self._noise = step_ns, noise
        self._now = self._random.uniform(0, 1e12)
        self._drift_per_sample = self._random.uniform(-0.1, 0.1) / 200
        self._taken, self._previous = 0, ""

    def sample(self, variant: str, cost: float, repeats: int) -> list[int]:
        random = self._random
        # A gamma variable of shape 4 has a skewness of 1.
        factor = 1 + self._noise * (random.gamma(4) - 4) / 2
        factor *= random.uniform(1.5, 4) if random.random() < 0.05 else 1
        factor *= 1 + self._drift_per_sample * self._taken
        factor *= 1.02 if self._taken % 3 == 0 else 1  # one place in each round is slow
        factor *= 0.99 if variant == self._previous else 1  # warm caches
        took = KERNEL_NS * cost * repeats * factor
        start = self._now + random.uniform(1e5, 1e6)
        self._now, self._taken, self._previous = start + took, self._taken + 1, variant
        stamps = (math.floor(time / self._step_ns) * self._step_ns for time in (start, self._now))
        return [10_000, round(took) + 100_000, *stamps]


def simulate(
    runs: int, true_ratio: float, step_ns: int, noise: float = 0.03, rounds: int = 60
) -> Counter[str]:
    """Counts verdicts, and as `covered` the intervals that hold the truth."""
    pace, _, warmups = comparison_paces(2, rounds, MARGIN)
    timed = Timed([TimedVariant("a"), TimedVariant("b")], "gpu", MARGIN, warmups)
    counts: Counter[str] = Counter()
    for run in range(runs):
        gpu = SimulatedGpu(run + runs * step_ns, step_ns, noise)
        samplers = [partial(gpu.sample, "a", 1), partial(gpu.sample, "b", true_ratio)]
        table = take_samples(timed, samplers, pace, 1, batched=True)
        timing = Comparison("", Samples(table, timed, 1), timed, software=False).timing("a", "b")
        counts[timing.verdict] += 1
        counts["covered"] += (timing.low or math.inf) <= true_ratio <= (timing.high or 0)
    return counts


def main() -> None:
    scenarios = [(step, 0.03, 60) for step in CLOCK_STEPS_NS] + [(32, 0.1, 60), (32, 0.03, 6)]
    rows = [["clock step (ns)", "noise", "rounds", "false winner", "finds 5%", "interval holds"]]
    for step, noise, rounds in scenarios:
        equal, slower = (simulate(RUNS, ratio, step, noise, rounds) for ratio in (1, 1.05))
        hits = equal["faster"] + equal["slower"], slower["slower"], slower["covered"]
        rows.append([f"{step:,}", f"{noise:.0%}", str(rounds), *(f"{n / RUNS:.1%}" for n in hits)])
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
