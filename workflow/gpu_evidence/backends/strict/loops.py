"""Notices when llvmpipe has cut a shader's loops short.

It allows an invocation 65,535 iterations in all. After those, each loop silently ends after one.
"""

from ...wgsl import syntax
from .rewrite import Observation, Rewrite

CUT_SHORT = "loops that were cut short"


def check_loops(rewrite: Rewrite) -> list[str]:
    """Statements for the end of the entry point, which try a loop of two iterations."""
    used = rewrite.module.used_by(rewrite.entry)
    if not any(isinstance(node, syntax.Loop) for each in used for node in each.walk()):
        return []
    message = "llvmpipe ended its loops after 65,535 iterations, so its results mean nothing"
    observation = Observation("unchecked", rewrite.line(rewrite.entry), CUT_SHORT, message)
    return [
        "var ge__turns = 0u;",
        "loop { ge__turns++; if ge__turns >= ge__header.two { break; } }",
        rewrite.probe(lambda note: observation, "ge__turns != 2u"),
    ]
