"""A hash of the Python that can shape a measurement, without what only the judges reach.

The unit is a statement at the top of a file. One counts if code that counts uses a name that it
defines, or if it does anything besides defining names. In doubt, it counts.
"""

import ast
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..evidence.hashes import digest
from .folder import ExperimentFolder
from .syntax import (
    import_base,
    imported_files,
    imports_in,
    is_docstring,
    meaning,
    module_file,
    parse,
)

_JUDGES = ("judge", "judge_reference")
_DEFINITIONS = ("Experiment", "Study")
_REACHES_ANY_NAME = ("globals", "locals", "eval", "exec")
_REACHES_ANY_FILE = ("import_module", "__import__")
_NEVER_TRUE = ("TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'")
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Code:
    hash: str
    packages: frozenset[str]
    """The top-level names that it imports from outside the experiments."""


def reference_code(folder: ExperimentFolder) -> Code:
    return _Slice(folder, ("plan", *_JUDGES)).of([("experiment.py", "experiment")])


def program_code(folder: ExperimentFolder) -> Code:
    """The reference, and the plan or the walkthrough."""
    entries = [("experiment.py", "experiment")]
    if folder.walkthrough_module:
        entries.append((f"{folder.walkthrough_module}.py", "walkthrough"))
    return _Slice(folder, _JUDGES).of(entries)


def study_code(folder: ExperimentFolder, study: str) -> Code:
    return _Slice(folder, _JUDGES).of([(f"{study}.py", "study")])


class _Slice:
    def __init__(self, folder: ExperimentFolder, left_out: Sequence[str]) -> None:
        self._folder, self._left_out = folder, left_out
        self._statements: dict[Path, list[ast.stmt]] = {}
        self._definers: dict[Path, dict[str, list[ast.stmt]]] = {}
        self._used: set[tuple[Path, str]] = set()
        self._kept: set[ast.stmt] = set()
        self._pending: list[tuple[Path, ast.stmt]] = []
        self._packages: set[str] = set()

    def of(self, entries: list[tuple[str, str]]) -> Code:
        if self._folder.has("__init__.py"):
            self._enter(self._folder.path / "__init__.py")
        for name, variable in entries:
            if self._folder.has(name):
                self._use(self._folder.path / name, variable)
        while self._pending:
            while self._pending:
                self._follow(*self._pending.pop())
            self._keep_what_changes_used_objects()
        kept = {
            self._folder.relative(file): [meaning(s) for s in statements if s in self._kept]
            for file, statements in self._statements.items()
        }
        return Code(digest(sorted(x for x in kept.items() if x[1])), frozenset(self._packages))

    def _enter(self, file: Path) -> None:
        """Importing a file runs it, whichever of its names are used."""
        if file in self._statements:
            return
        statements = [part for s in parse(file).body for part in self._parts(s)]
        self._statements[file] = statements
        definers = self._definers[file] = {}
        for statement in statements:
            for name in _defined_by(statement):
                definers.setdefault(name, []).append(statement)
        for statement in statements:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                for imported in imported_files(file, statement):
                    self._enter(imported)
            if not _defined_by(statement) or self._is_registered(file, statement):
                self._keep(file, statement)

    def _parts(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        """An import, name by name; the experiment's definition, without what is left out."""
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                part = copy.copy(statement)
                part.names = [alias]
                yield part
        elif isinstance(statement, ast.Assign | ast.AnnAssign) and _defines_entry(statement.value):
            statement = copy.deepcopy(statement)
            call = statement.value
            assert isinstance(call, ast.Call)
            call.keywords = [word for word in call.keywords if word.arg not in self._left_out]
            yield statement
        elif isinstance(statement, ast.If) and ast.unparse(statement.test) in _NEVER_TRUE:
            yield from (part for other in statement.orelse for part in self._parts(other))
        elif not is_docstring(statement):
            yield statement

    def _is_registered(self, file: Path, statement: ast.stmt) -> bool:
        """A decorator of the author's own may put the function into a table."""
        decorators = statement.decorator_list if isinstance(statement, _Definition) else []
        return any(
            not isinstance(definer, ast.Import) and getattr(definer, "level", 1) > 0
            for decorator in decorators
            for definer in self._definers[file].get(_root_name(decorator), ())
        )

    def _keep_what_changes_used_objects(self) -> None:
        """`NOISE = RNG.normal()` moves the generator on, though only a judge reads `NOISE`."""
        for file, statements in list(self._statements.items()):
            for statement in statements:
                if statement not in self._kept and isinstance(
                    statement, ast.Assign | ast.AnnAssign
                ):
                    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
                    methods = (call.func for call in calls if isinstance(call.func, ast.Attribute))
                    if any(self._is_used_object(file, _root_name(m)) for m in methods):
                        self._keep(file, statement)

    def _is_used_object(self, file: Path, name: str, depth: int = 8) -> bool:
        for definer in self._definers.get(file, {}).get(name, ()):
            if isinstance(definer, ast.Assign | ast.AnnAssign):
                return definer in self._kept
            if isinstance(definer, ast.ImportFrom) and definer.level and depth:
                origin = module_file(import_base(file, definer)) or file
                return self._is_used_object(origin, definer.names[0].name, depth - 1)
        return False

    def _keep(self, file: Path, statement: ast.stmt) -> None:
        if statement not in self._kept:
            self._kept.add(statement)
            self._pending.append((file, statement))

    def _use(self, file: Path, name: str) -> None:
        """The name `*` stands for all of the file's."""
        self._enter(file)
        if (file, name) not in self._used:
            self._used.add((file, name))
            found = self._statements[file] if name == "*" else self._definers[file].get(name, [])
            for statement in found:
                self._keep(file, statement)
                if name == "*" and (module := self._module_bound_by(file, statement)):
                    self._use(module, "*")

    def _follow(self, file: Path, statement: ast.stmt) -> None:
        for imported in imports_in(statement):
            self._follow_import(file, imported, whole_modules=imported is not statement)
        attributes: dict[ast.AST, str] = {}
        for node in ast.walk(statement):
            if isinstance(node, ast.Attribute):
                attributes[node.value] = "*" if node.attr == "__dict__" else node.attr
            if isinstance(node, ast.Name):
                self._use(file, "*" if node.id in _REACHES_ANY_NAME else node.id)
                for definer in self._definers[file].get(node.id, ()):
                    if module := self._module_bound_by(file, definer):
                        self._use(module, attributes.get(node, "*"))
            if getattr(node, "id", getattr(node, "attr", "")) in _REACHES_ANY_FILE:
                for other in self._folder.files:
                    if other.suffix == ".py":
                        self._use(other, "*")

    def _follow_import(
        self, file: Path, statement: ast.Import | ast.ImportFrom, whole_modules: bool
    ) -> None:
        if isinstance(statement, ast.Import):
            self._packages.update(alias.name.partition(".")[0] for alias in statement.names)
        elif not statement.level:
            self._packages.add((statement.module or "").partition(".")[0])
        else:
            base = import_base(file, statement)
            for imported in imported_files(file, statement):
                self._enter(imported)
            for alias in statement.names:
                if origin := module_file(base):
                    self._use(origin, alias.name)
                    for definer in self._definers[origin].get(alias.name, ()):
                        if passed_on := self._module_bound_by(origin, definer):
                            self._use(passed_on, "*")
                if whole_modules and (module := module_file(base / alias.name)):
                    self._use(module, "*")

    def _module_bound_by(self, file: Path, statement: ast.stmt) -> Path | None:
        if isinstance(statement, ast.ImportFrom) and statement.level:
            return module_file(import_base(file, statement) / statement.names[0].name)
        return None


def _defined_by(statement: ast.stmt) -> list[str]:
    """The names, if defining them is all that the statement does."""
    if isinstance(statement, _Definition):
        return [] if statement.name == "__getattr__" else [statement.name]
    if isinstance(statement, ast.Import | ast.ImportFrom):
        (alias,) = statement.names
        return [] if alias.name == "*" else [alias.asname or alias.name.partition(".")[0]]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        parts = [node for target in targets for node in ast.walk(target)]
        if not any(isinstance(node, ast.Attribute | ast.Subscript) for node in parts):
            return [node.id for node in parts if isinstance(node, ast.Name)]
    return []


def _defines_entry(value: ast.expr | None) -> bool:
    called = value.func if isinstance(value, ast.Call) else None
    return getattr(called, "attr", getattr(called, "id", "")) in _DEFINITIONS


def _root_name(node: ast.expr) -> str:
    """`a` of `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
