"""How often the timing procedure is wrong, on a simulated GPU whose truth is known.

The real calibration, order of arms, verdict and ranking run; only the GPU is made up.
"""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np

from gpu_evidence.evidence.record import Timed, TimedVariant
from gpu_evidence.report.tables import markdown_table
from gpu_evidence.timing.comparison import Comparison
from gpu_evidence.timing.protocol import DEFAULT_ROUNDS, MOST_REPEATS, comparison_paces
from gpu_evidence.timing.ranking import rank
from gpu_evidence.timing.samples import Samples
from gpu_evidence.timing.sampling import calibrate, take_samples

KERNEL_NS = 7_000
CLOCK_STEPS_NS = (1, 32, 1_000, 65_536, 100_000)
RUNS = 4000
MARGIN = 0.01
LASTING_CORRELATION = 0.8
RING_SPREAD = 0.022


@dataclass(frozen=True)
class Scenario:
    """The three kinds of noise are standard deviations, as shares of the time."""

    step_ns: int = 32
    noise: float = 0.03
    lasting: float = 0
    """Each variant's own, correlated from one of its samples to the next."""
    placement: float = 0
    """Drawn again for each variant whenever the buffers move."""
    ring: int = 0
    """How many command buffers the driver uses in turn. Each has a speed of its own."""
    rounds: int = DEFAULT_ROUNDS
    variants: int = 2


SCENARIOS = [
    *(Scenario(step) for step in CLOCK_STEPS_NS),
    Scenario(noise=0.1),
    Scenario(noise=0.2),
    Scenario(noise=0.2, rounds=30),
    Scenario(rounds=8),
    Scenario(noise=0.005, placement=0.01),
    Scenario(noise=0.005, ring=6),
    Scenario(noise=0.005, ring=9),
    Scenario(noise=0.005, lasting=0.05),
    Scenario(lasting=0.05, placement=0.01),
    Scenario(noise=0.2, lasting=0.05, placement=0.01),
    Scenario(placement=0.01, variants=8),
    Scenario(lasting=0.05, placement=0.01, variants=8),
]


class SimulatedGpu:
    """Skewed noise, 5% outliers of 1.5 to 4 times, drift, a slow beat, and warm caches."""

    def __init__(self, seed: Sequence[int], scenario: Scenario, costs: list[float]) -> None:
        self._random, self._scenario, self._costs = np.random.default_rng(seed), scenario, costs
        self.count = len(costs)
        self.legal: Sequence[int] = range(self.count)
        self._now = self._random.uniform(0, 1e12)
        self._drift_per_sample = self._random.uniform(-0.1, 0.1) / (scenario.rounds * self.count)
        self._lasting = self._random.standard_normal(self.count)
        self._taken, self._previous = 0, -1
        self._ring = 1 + RING_SPREAD * self._random.standard_normal(scenario.ring)
        self._slot, self._slots_in_a_move = 0, int(self._random.integers(10))
        self.move()

    def move(self) -> None:
        self._places = self._scenario.placement * self._random.standard_normal(self.count + 1)
        self._slot += self._slots_in_a_move

    def sample(self, arm: int, repeats: int) -> list[int]:
        random, scenario, variant = self._random, self._scenario, arm % self.count
        self._lasting[variant] *= LASTING_CORRELATION
        self._lasting[variant] += math.sqrt(1 - LASTING_CORRELATION**2) * random.standard_normal()
        # A gamma variable of shape 4 has a skewness of 1.
        factor = 1 + scenario.noise * (random.gamma(4) - 4) / 2
        factor *= math.exp(scenario.lasting * self._lasting[variant] + self._places[arm])
        factor *= 1 + self._drift_per_sample * self._taken
        if random.random() < 0.05:
            factor *= random.uniform(1.5, 4)
        if self._taken % 3 == 0:
            factor *= 1.02
        if scenario.ring:
            self._slot += 1
            factor *= self._ring[self._slot % scenario.ring]
        if variant == self._previous:
            factor *= 0.99  # Caches are warm.
        took = KERNEL_NS * self._costs[variant] * repeats * factor
        start = self._now + random.uniform(1e5, 1e6)
        self._now, self._taken, self._previous = start + took, self._taken + 1, variant
        stamps = (int(time // scenario.step_ns) * scenario.step_ns for time in (start, self._now))
        return [10_000, round(took) + 100_000, *stamps]

    def before_last(self, variant: int) -> None:
        """There is no output."""

    after_last = before_last


def simulate(runs: int, true_ratio: float, scenario: Scenario) -> Counter[str]:
    """The last variant takes `true_ratio` times as long as the others.

    Counts its verdicts against the first, as `covered` the intervals that hold the truth, and as
    `winner` the runs in which any variant was found slower than another.
    """
    declared = [TimedVariant(str(number)) for number in range(scenario.variants)]
    costs = [1.0] * (scenario.variants - 1) + [true_ratio]
    counts: Counter[str] = Counter()
    for run in range(runs):
        pace, _ = comparison_paces(scenario.variants, scenario.rounds, MARGIN, seed=str(run))
        gpu = SimulatedGpu([run, scenario.step_ns], scenario, costs)
        table, warmups = take_samples(
            gpu, pace, calibrate(gpu, pace, 1, MOST_REPEATS, on_cpu=False)
        )
        timed = Timed(declared, "gpu", MARGIN, warmups, pace.blocks)
        comparison = Comparison("", Samples(table, timed, 1), timed, software=False)
        *_, timing = timings = comparison.timings()
        ranking = rank(comparison) if scenario.variants > 2 else None
        counts[timing.verdict] += 1
        counts["covered"] += (timing.low or math.inf) <= true_ratio <= (timing.high or 0)
        counts["winner"] += any(each.verdict in ("faster", "slower") for each in timings) or bool(
            ranking and not all(row.among_best for row in ranking.rows)
        )
    return counts


def row(scenario: Scenario) -> list[str]:
    runs = RUNS * 2 // scenario.variants
    equal, slower = simulate(runs, 1, scenario), simulate(runs // 4, 1.05, scenario)
    shares = equal["winner"] / runs, slower["slower"] / (runs // 4), equal["covered"] / runs
    noises = (f"{share:.1%}" for share in (scenario.noise, scenario.lasting, scenario.placement))
    sizes = str(scenario.ring or ""), str(scenario.rounds), str(scenario.variants)
    return [f"{scenario.step_ns:,}", *noises, *sizes, *(f"{share:.1%}" for share in shares)]


def main() -> None:
    given = ["clock step (ns)", "noise", "lasting noise", "placement", "ring", "rounds", "variants"]
    with ProcessPoolExecutor() as processes:
        rows = list(processes.map(row, SCENARIOS))
    print(markdown_table([[*given, "false winner", "finds 5%", "interval holds"], *rows]))


if __name__ == "__main__":
    main()
