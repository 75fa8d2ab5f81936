"""Measurements made by Python code: `cpu.py` and `peers.py` each define a `study`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Protocol

from numpy.typing import ArrayLike

from .findings import Findings
from .plan import Step, Variant
from .resources import Array
from .results import Reference, Run

Outputs = Mapping[str, ArrayLike]


@dataclass(frozen=True)
class HostVariant:
    """A function timed by the wall clock. What its last call returns is saved."""

    work: Callable[[], Outputs]
    _: KW_ONLY
    items: int | None = None
    bytes: int | None = None
    unit: str = "items"


@dataclass(frozen=True)
class ClockedVariant:
    """Work with a clock of its own: `batch(repeats)` returns the nanoseconds that it took.

    `outputs` is called and saved after the last batch. `move` is called between blocks of rounds,
    to put the work's buffers elsewhere in memory.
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
    """A wgpu device on which resources last from call to call."""

    def play(self, steps: Sequence[Step]) -> Mapping[str, Array]:
        """Runs the steps and returns their readbacks."""

    def timed(self, variant: Variant) -> ClockedVariant:
        """The variant, timed by the GPU's timestamps."""


class Bench(Protocol):
    """Collects one record. The judge finds everything as `run[case][name]`."""

    def save(self, case: str, name: str, array: ArrayLike) -> None: ...

    def compare(
        self,
        case: str,
        name: str,
        variants: Mapping[str, HostVariant | ClockedVariant],
        *,
        margin: float = 0.01,
        rounds: int = 90,
    ) -> None:
        """The protocol of `Compare`; outputs are saved as `<name>/<variant>/<output>`."""

    def gpu(self, features: Sequence[str] = (), limits: Mapping[str, int] | None = None) -> Gpu:
        """Opens the chosen adapter, which then names the target."""

    def version(self, program: str, version: str) -> None:
        """Records the version of a peer."""


@dataclass(frozen=True, kw_only=True)
class Study:
    measure: Callable[[Reference, Bench], None]
    judge: Callable[[Reference, Run], Findings]
