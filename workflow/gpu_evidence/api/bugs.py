"""A planted bug, declared once for the plan and for the judge."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from ..evidence.record import FAULTS
from .findings import Check, Control
from .plan import Case, Step, UnwatchedControl
from .shaders import Shader


@dataclass(frozen=True, eq=False)
class Bug:
    """A mistake that is made on purpose, to show that the checks can fail.

    The plan runs it with `bug.case(steps)`, and the judge yields `bug.control(checks)`. It is
    caught when every check named in `rejected_by` fails and every check named in `passes` passes.
    The names "race" and "bounds" stand for what the strict backend finds.

    `patch` maps pieces of WGSL to their faulty replacements, and `bug.shader(shader)` applies it.
    The last two fields are only kept for your own code. `options` holds the keyword arguments that
    plant a bug outside the shader, as in `draw(**bug.options)`. `symptom` is what the wrong output
    should look like, from which you make the control's `signature`.
    """

    name: str
    description: str
    _: KW_ONLY
    rejected_by: Sequence[str]
    passes: Sequence[str] = ()
    patch: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    symptom: Any = None
    _patched: WeakKeyDictionary[Shader, Shader] = field(
        default_factory=WeakKeyDictionary, init=False, repr=False
    )

    def __post_init__(self) -> None:
        if isinstance(self.rejected_by, str) or isinstance(self.passes, str):
            raise TypeError(f"the bug {self.name!r} needs a list of checks' names, not one string")
        if not self.rejected_by:
            raise ValueError(f"the bug {self.name!r} names no check to reject it")
        if both := sorted({*self.rejected_by} & {*self.passes}):
            raise ValueError(f"{both[0]!r} cannot both reject and pass the bug {self.name!r}")

    def shader(self, shader: Shader) -> Shader:
        """The shader with each text of `patch` replaced; without a patch, the shader itself."""
        if not self.patch:
            return shader
        if shader not in self._patched:
            # A copy remembers the file that made the original, and so finds the same WGSL files.
            patched = self._patched[shader] = copy(shader)
            object.__setattr__(patched, "patch", {**shader.patch, **self.patch})
        return self._patched[shader]

    def case(self, steps: Iterable[Step], **keywords: Any) -> Case:
        """The case that runs the bug, under the bug's name. `keywords` are those of `Case`."""
        names_a_hazard = FAULTS.keys() & {*self.rejected_by, *self.passes}
        kind = Case if names_a_hazard else UnwatchedControl
        return kind(self.name, list(steps), control=True, **keywords)

    def control(
        self, checks: Check | Iterable[Check], *, signature: Check | Iterable[Check] = ()
    ) -> Control:
        """What the judge yields for this bug. `checks` are the ordinary checks, made on its output.

        `signature` holds further checks that have to pass. They say that the output is wrong in the
        way that you predicted.
        """
        return Control(
            self.name,
            _listed(checks),
            rejected_by=self.rejected_by,
            passes=self.passes,
            signature=_listed(signature),
            bug=self.description,
        )


def _listed(checks: Check | Iterable[Check]) -> list[Check]:
    return [checks] if isinstance(checks, Check) else list(checks)
