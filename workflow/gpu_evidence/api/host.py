"""Measurements made by Python code: `cpu.py` and `peers.py` each define a `study`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Protocol

from numpy.typing import ArrayLike

from ..timing.protocol import DEFAULT_ROUNDS
from .findings import Findings
from .plan import Step, Variant
from .resources import Array
from .results import Reference, Run

Outputs = Mapping[str, ArrayLike]


@dataclass(frozen=True)
class HostVariant:
    """A Python function to be timed by the wall clock. The arrays from its last call are saved.

    `items`, `bytes` and `unit` are as in `Variant`.
    """

    work: Callable[[], Outputs]
    _: KW_ONLY
    items: int | None = None
    bytes: int | None = None
    unit: str = "items"


@dataclass(frozen=True)
class ClockedVariant:
    """Work with a clock of its own: `batch(repeats)` returns the nanoseconds that it took.

    `outputs` is called and saved after the last batch. `move` is called between blocks of rounds,
    to put the work's buffers elsewhere in memory. `resets` says that the time includes a reset
    before each repeat. `items`, `bytes` and `unit` are as in `Variant`.
    """

    batch: Callable[[int], float]
    outputs: Callable[[], Outputs]
    _: KW_ONLY
    items: int | None = None
    bytes: int | None = None
    unit: str = "items"
    resets: bool = False
    move: Callable[[], None] | None = None


class Gpu(Protocol):
    """A wgpu device for a study. Its resources last from one call to the next."""

    def play(self, steps: Sequence[Step]) -> Mapping[str, Array]:
        """Runs the steps and returns their readbacks."""

    def timed(self, variant: Variant) -> ClockedVariant:
        """The variant, timed by the GPU's timestamps."""


class Bench(Protocol):
    """What a study measures with. The judge finds all that it saved as `run[case][name]`."""

    def save(self, case: str, name: str, array: ArrayLike) -> None:
        """Keeps an array for the judge."""

    def compare(
        self,
        case: str,
        name: str,
        variants: Mapping[str, HostVariant | ClockedVariant],
        *,
        margin: float = 0.01,
        rounds: int = DEFAULT_ROUNDS,
    ) -> None:
        """Times variants as `Compare` does, and saves outputs as `<name>/<variant>/<output>`."""

    def gpu(self, features: Sequence[str] = (), limits: Mapping[str, int] | None = None) -> Gpu:
        """Opens the adapter that the settings choose. The run's target is then named after it."""

    def version(self, program: str, version: str) -> None:
        """Records the version of another program that the study ran."""


@dataclass(frozen=True, kw_only=True)
class Study:
    """A measurement made by Python code. `cpu.py` or `peers.py` defines it as the variable `study`.

    `measure(reference, bench)` takes it, and `judge(reference, run)` judges it as any other run.
    """

    measure: Callable[[Reference, Bench], None]
    judge: Callable[[Reference, Run], Findings]
