"""Steps that time an existing page. Each variant gets a load of its own, and the steps before."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from ..timing.protocol import comparison_paces
from .located import Located

if TYPE_CHECKING:
    from .walkthrough import GpuCapture

RESULT = "result"
"""The capture that holds what a timed call returned."""
# Each is a tab with a query set, and Metal allows 32 of those.
_MOST_VARIANTS = 8


@dataclass(frozen=True)
class _Compare(Located):
    name: str
    variants: Mapping[str, str]
    _: KW_ONLY
    reads: Sequence["GpuCapture"] = ()
    margin: float = 0.01
    rounds: int = 60

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.variants, Mapping) or not all(
            isinstance(text, str) for pair in self.variants.items() for text in pair
        ):
            raise TypeError(f"the variants of {self.name!r} are a dict from names to strings")
        if not 1 <= len(self.variants) <= _MOST_VARIANTS:
            raise ValueError(f"{self.name!r} needs 1 to {_MOST_VARIANTS} variants")
        for name in (self.name, *self.variants):
            if not name or "/" in name:
                raise ValueError(f"{name!r} cannot name a comparison or a variant: drop any /")
        comparison_paces(len(self.variants), self.rounds, self.margin)


@dataclass(frozen=True)
class ComparePages(_Compare):
    """Times the frames of up to 8 addresses, such as "other.html" or "?mode=fast".

    Each address is read like a link on the entry page, and takes the steps before this one. What
    they capture is the variant's output: `run["page"]["<comparison>/<variant>/<capture>"]`. With
    `call`, that expression is timed in place of the frames, as in `CompareCalls`. `margin` and
    `rounds` are as in `Compare`.
    """

    _: KW_ONLY
    call: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.reads and not self.call:
            raise ValueError("the output of timed frames is captured by steps before ComparePages")

    def entry_of(self, variant: str) -> str:
        return self.variants[variant]

    def call_of(self, variant: str) -> str | None:
        return self.call


@dataclass(frozen=True)
class CompareCalls(_Compare):
    """Times up to 8 JavaScript expressions, which are awaited.

    After a variant's last sample it is called once more. Its value is then
    `run["page"]["<comparison>/<variant>/result"]`, with the captures in `reads` beside it. `margin`
    and `rounds` are as in `Compare`.
    """

    def entry_of(self, variant: str) -> str:
        return ""

    def call_of(self, variant: str) -> str | None:
        return self.variants[variant]


PageComparison = ComparePages | CompareCalls
