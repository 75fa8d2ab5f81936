"""What the parts of a rewrite share: the shader, its edits, and the probes put into it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...evidence.record import HazardKind
from ...wgsl import syntax
from ...wgsl.edits import Edits
from ...wgsl.inference import Inference
from ...wgsl.module import Module, Overrides
from ...wgsl.tokens import line_of

NOTE_WORDS = 8


class Observation(NamedTuple):
    """`line` counts in the shader's whole text, and `{other}` in `message` is `other_line`."""

    kind: HazardKind
    line: int
    subject: str
    message: str
    cure: str = ""
    other_line: int = 0


class Note(NamedTuple):
    """What a probe handed over. See `log.wgsl`."""

    details: tuple[int, ...]
    invocation: tuple[int, ...]


Probe = Callable[[Note], Observation]


class Rewrite:
    def __init__(
        self, module: Module, origins: list[int], entry: syntax.Function, overrides: Overrides
    ) -> None:
        self._origins = origins
        self.module, self.entry, self.overrides = module, entry, overrides
        self.inference = Inference(module)
        self.edits = Edits(module)
        self.probes: list[Probe] = []
        self.details: list[str] = []
        """For each probe, WGSL for what it has noted when the invocation ends."""
        self.remarks: list[Observation] = []
        """What is known without running the shader."""

    def line(self, node: syntax.Node) -> int:
        """In the author's text."""
        return self._origins[line_of(self.module.code, node.start) - 1]

    def probe(
        self, explain: Probe, happened: str, kept: Sequence[str] = ("1u",), fixed: str = "0u"
    ) -> str:
        """A statement that notes one or two words, `kept`, the first time that `happened` holds.

        The first word must not be zero then. A kept word slows every branch on a software adapter,
        so a word that never changes in an invocation is given as `fixed`, and is read at its end.
        `explain` gets the kept words and then the fixed one.
        """
        number = len(self.probes)
        names = [f"ge__note{number}_{word}" for word in range(len(kept))]
        for name in names:
            self.edits.append(f"var<private> {name}: u32;")
        self.probes.append(explain)
        padding = ["0u"] * (2 - len(names))
        self.details.append(f"vec3u({', '.join([*names, fixed, *padding])})")
        pairs = zip(names, kept, strict=True)
        updates = " ".join(
            f"{name} = select({name}, {word}, ge__is_first);" for name, word in pairs
        )
        return f"{{ let ge__is_first = ({happened}) & ({names[0]} == 0u); {updates} }}"

    def leave_unchecked(self, node: syntax.Node, reason: str) -> None:
        self.remarks.append(Observation("unchecked", self.line(node), "", reason))

    def define(self, name: str, parameters: str, result: object, body: list[str]) -> None:
        arrow = f" -> {result}" if result else ""
        self.edits.append("\n  ".join([f"fn {name}({parameters}){arrow} {{", *body]) + "\n}")

    def who(self, note: Note) -> str:
        first, second, columns, rows = note.invocation
        if self.entry.stage == "vertex":
            return f"vertex {first} of instance {second}"
        if self.entry.stage == "fragment":
            return f"the fragment at ({first}, {second})"
        group = (second % columns, second // columns % rows, second // (columns * rows))
        shown = second if rows == 1 and second < columns else group
        return f"invocation {first} of workgroup {shown}"


def signed(word: int) -> int:
    return word - (1 << 32) if word >> 31 else word
