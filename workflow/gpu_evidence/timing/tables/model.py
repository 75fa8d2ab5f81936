"""What the user says about a file, and what is read from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..estimate import Times

Unit = Literal["ns", "us", "ms", "s"]
LONGEST_NS = 2.0**62
ONLY_CONDITION = "all"


@dataclass(frozen=True)
class Choices:
    """The options of `gpu-evidence timings`. Each settles something that a file can leave open."""

    first: str | None = None
    second: str | None = None
    variant: str | None = None
    time: str | None = None
    condition: Sequence[str] = ()
    pair: str | None = None
    order: str | None = None
    ignore: Sequence[str] = ()
    unit: Unit | None = None
    decimal: str | None = None
    rates: bool = False
    unpaired: bool = False


@dataclass(frozen=True)
class Condition:
    """Variants that did the same work."""

    name: str
    times: dict[str, Times]
    """In ns and in the order taken. The first variant is the baseline."""
    paired: bool
    quantity: str = "given"
    from_rates: bool = False
    """The times are those of one item: the reciprocals of rates."""
    failed: dict[str, str] = field(default_factory=dict)
    """The variants that have no times, each with the reason."""
    notes: Sequence[str] = ()
