"""Direct-light rounds a second of the NumPy reference on one core, random numbers included.

Run with `PYTHONPATH=workflow python benchmarks/direct_light_rate.py`.
"""

import statistics
import time
import timeit
from functools import partial

from experiments.shared.box import PROBE
from experiments.shared.box_camera import view
from experiments.shared.estimators import ESTIMATORS, IN_THE_BOX
from experiments.shared.uniforms import Twister

ROUNDS = 1 << 20
REPEATS = 9


def main() -> None:
    print(f"million rounds a second of CPU time: median (range) of {REPEATS} runs")
    for place, at in {"probe": PROBE, "64 x 64 image": view(64).surfaces}.items():
        rounds = ROUNDS // at.points.shape[1]
        for estimator in ESTIMATORS:
            run = partial(IN_THE_BOX.mean, estimator, at, rounds, Twister(1).uniforms)
            seconds = timeit.repeat(run, timer=time.process_time, number=1, repeat=REPEATS)
            rates = [ROUNDS / 1e6 / taken for taken in seconds]
            spread = f"({min(rates):.1f} to {max(rates):.1f})"
            print(f"{place:14} {estimator:6} {statistics.median(rates):5.1f} {spread}")


if __name__ == "__main__":
    main()
