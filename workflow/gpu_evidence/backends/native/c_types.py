"""Makes wgpu-py's first use of each C type cheap.

To read a name such as `WGPUExtent3D *`, cffi parses a stub for each of the header's hundreds of
types. A program uses dozens of names, and that would take longer than playing it.
"""

import re
from typing import Any


def parse_only_named_types(ffi: Any) -> None:
    """A stub only tells the parser that a word is a type, so those of other words are left out."""
    parser = ffi._parser
    parse = parser._parse

    def parse_with_few_stubs(source: str) -> Any:
        declarations = parser._declarations
        named = (f"typedef {word}" for word in re.findall(r"\w+", source))
        parser._declarations = {name: declarations[name] for name in named if name in declarations}
        try:
            return parse(source)
        finally:
            parser._declarations = declarations

    parser._parse = parse_with_few_stubs
