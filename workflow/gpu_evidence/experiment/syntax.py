"""What a Python file imports and names, read with `ast` and never run."""

import ast
import os
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

from ..evidence.hashes import digest

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_MAY_NAME_A_FILE = re.compile(rb"from[\s\\]*\.|\.\./")
_TOP_DEFINITION = re.compile(rb"^(def|class) ", re.MULTILINE)


def parse(file: Path) -> ast.Module:
    return _parse(file.read_bytes())


def parse_head(file: Path) -> ast.Module:
    """Enough of the file to hold all its relative imports and `../` strings; often a tenth."""
    source = file.read_bytes()
    last = max((found.end() for found in _MAY_NAME_A_FILE.finditer(source)), default=0)
    # A cut inside a string or after a decorator does not parse.
    for cut in islice(_TOP_DEFINITION.finditer(source, last), 3):
        if head := _parsed(source[: cut.start()]):
            return head
    return _parse(source)


def _parse(source: bytes) -> ast.Module:
    """A file that does not parse becomes one statement, which changes whenever the file does."""
    return _parsed(source) or ast.Module([ast.Expr(ast.Constant(source))], [])


@lru_cache(maxsize=1024)
def _parsed(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None


def imports_in(node: ast.AST) -> Iterator[ast.Import | ast.ImportFrom]:
    """Visits statements only, which is many times as quick as `ast.walk`."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    for block in _BLOCKS:
        for statement in getattr(node, block, ()):
            yield from imports_in(statement)


def import_base(file: Path, statement: ast.ImportFrom) -> Path:
    """What `from ..a.b import` means, as a path without a suffix."""
    package = file.parents[min(statement.level, len(file.parents)) - 1]
    return package.joinpath(*(statement.module or "").split("."))


def module_file(base: Path) -> Path | None:
    # This runs for every import of every run, and pathlib would triple its cost.
    candidates = [f"{base}/__init__.py"]
    if not os.path.isfile(f"{base}/experiment.py"):  # noqa: PTH113
        candidates.append(f"{base}.py")
    return next((Path(name) for name in candidates if os.path.isfile(name)), None)  # noqa: PTH113


def imported_files(file: Path, statement: ast.Import | ast.ImportFrom) -> list[Path]:
    """The files that a relative import runs, with the packages on the way."""
    if not isinstance(statement, ast.ImportFrom) or not statement.level:
        return []
    base = import_base(file, statement)
    depth = len(statement.module.split(".")) if statement.module else 0
    modules = [base, *base.parents][:depth]
    if base.is_dir():
        modules += [base / alias.name for alias in statement.names]
    return [found for module in modules if (found := module_file(module))]


def outside_paths(file: Path) -> list[str]:
    """Its strings that lead out of the folder, such as `../shared/random.wgsl`."""
    if b"../" not in file.read_bytes():
        return []
    values = (node.value for node in ast.walk(parse_head(file)) if isinstance(node, ast.Constant))
    paths = (value for value in values if isinstance(value, str) and value.startswith("../"))
    return [path for path in paths if path.strip("./") and path.isprintable()]


def meaning(node: object) -> object:
    """A tree as plain values, without positions or docstrings, the same in every Python."""
    if isinstance(node, list):
        return [meaning(item) for item in node if not is_docstring(item)]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.Constant):
        # Python refuses to write a very long integer in decimal.
        return ascii(hex(node.value) if type(node.value) is int else [node.value])
    if isinstance(node, ast.JoinedStr):
        # Some versions of Python put empty pieces into an f-string.
        return ["f", *(meaning(part) for part in node.values if getattr(part, "value", 1) != "")]
    fields = ((name, meaning(value)) for name, value in ast.iter_fields(node) if name != "ctx")
    return [type(node).__name__, *(field for field in fields if field[1])]


def meaning_hash(file: Path) -> str:
    return digest(meaning(parse(file)))


def is_docstring(node: object) -> bool:
    constant = node.value if isinstance(node, ast.Expr) else None
    return isinstance(constant, ast.Constant) and isinstance(constant.value, str)
