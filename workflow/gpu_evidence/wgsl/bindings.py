"""What a shader binds, from its tokens alone: every check asks, and the parser starts slowly."""

import re
from functools import lru_cache

from .tokens import WgslError, tokenize

_DECLARATION = re.compile(r"((?:@ \w+ \( [^@;{}]*? \) )+)var ([^;]*) ;")
_NUMBER = r"@ {} \( (\d+)[iu]? (?:, )?\)"


@lru_cache(maxsize=256)
def read_only_bindings(code: str) -> frozenset[tuple[int, int]]:
    """The (group, binding) pairs through which the shader surely writes nothing."""
    try:
        words = " ".join(token.text for token in tokenize(code))
    except WgslError:
        return frozenset()
    aliases = set(re.findall(r"\balias (\w+)", words))
    read_only: set[tuple[int, int]] = set()
    writable: set[tuple[int, int]] = set()
    for attributes, rest in _DECLARATION.findall(words):
        may_write = bool({"write", "read_write"} & set(rest.split())) or (
            not rest.startswith("<") and rest.split()[-1] in aliases
        )
        group, binding = (re.search(_NUMBER.format(a), attributes) for a in ("group", "binding"))
        if group and binding:
            (writable if may_write else read_only).add((int(group[1]), int(binding[1])))
        elif may_write:
            return frozenset()  # Its place is an expression, which may equal any other.
    return frozenset(read_only - writable)
