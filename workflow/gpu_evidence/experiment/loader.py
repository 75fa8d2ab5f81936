"""Imports an experiment's Python, and explains its mistakes by file and line."""

import importlib
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import TypeVar

from .. import api as ge
from ..api.shaders import experiment_folder
from ..errors import SetupError
from ..evidence.hashes import digest
from .folder import ExperimentFolder
from .places import place_of

PACKAGE = "_experiments_"

Definition = TypeVar("Definition")


class _FromSource(SourceFileLoader):
    """Cached bytecode goes by size and modification time, and would hide some edits."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not name.startswith(PACKAGE):
            return None
        folder = Path(next(iter(path or ()), ""), name.rpartition(".")[2])
        # Python would prefer a script `foo.py` to the experiment `foo/` beside it.
        if (folder / "experiment.py").is_file() and not (folder / "__init__.py").is_file():
            package = ModuleSpec(name, None, is_package=True)
            package.submodule_search_locations = [str(folder)]
            return package
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = cls(name, spec.origin)
        return spec


sys.meta_path.insert(0, _FromSource)


@dataclass(frozen=True)
class LoadedExperiment:
    name: str
    definition: ge.Experiment
    folder: ExperimentFolder | None = None
    """None for an experiment that was made in Python and handed to `ge.check`."""

    @property
    def root(self) -> Path:
        return _root_of(self.folder)


def load_experiment(folder: ExperimentFolder) -> LoadedExperiment:
    # A judge that is defined but not handed to an `Experiment` must not be passed over.
    names = vars(_import(folder, "experiment"))
    if folder.walkthrough_module == "experiment" and not {"experiment", "judge"} & names.keys():
        return LoadedExperiment(folder.name, ge.Experiment(), folder)
    definition = load(folder, "experiment", "experiment", ge.Experiment)
    return LoadedExperiment(folder.name, definition, folder)


def load_walkthrough(folder: ExperimentFolder) -> ge.Walkthrough:
    assert folder.walkthrough_module
    return load(folder, folder.walkthrough_module, "walkthrough", ge.Walkthrough)


def forget_experiments() -> None:
    """The next `load` runs the files as they are then."""
    for name in [name for name in sys.modules if name.startswith(PACKAGE)]:
        del sys.modules[name]
    importlib.invalidate_caches()


def load(folder: ExperimentFolder, file: str, variable: str, kind: type[Definition]) -> Definition:
    definition = getattr(_import(folder, file), variable, None)
    if not isinstance(definition, kind):
        expected = f"{variable} = ge.{kind.__name__}(...)"
        raise SetupError(f"{folder.name}/{file}.py must define `{expected}`")
    return definition


def _import(folder: ExperimentFolder, file: str) -> ModuleType:
    """The folder of experiments becomes a package, so relative imports reach shared files."""
    root = str(folder.path.parent)
    package = PACKAGE + digest(root)[:8]
    if package not in sys.modules:
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [root]
        sys.modules[package] = module_from_spec(spec)
    with explained(folder):
        return importlib.import_module(f"{package}.{folder.name}.{file}")


@contextmanager
def explained(folder: ExperimentFolder | None) -> Iterator[None]:
    try:
        with running(folder):
            yield
    except SetupError:
        raise
    except (Exception, SystemExit) as error:
        raise SetupError(explain(folder, error)) from error


@contextmanager
def running(folder: ExperimentFolder | None) -> Iterator[None]:
    """Tells the API whose code runs, because shaders are named from the experiment's folder."""
    token = experiment_folder.set(folder.path if folder else None)
    try:
        yield
    finally:
        experiment_folder.reset(token)


def explain(folder: ExperimentFolder | None, error: BaseException) -> str:
    """The innermost line of the author's own code, and the cause."""
    frames = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SystemExit):
        cause = f"sys.exit({error.code!r}) was called, which an experiment may not do"
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
        cause = f"SyntaxError: {error.msg}"
    if isinstance(error, ModuleNotFoundError) and folder and folder.has(f"{error.name}.py"):
        cause += f". Import a file of the same folder as `from . import {error.name}`"
    root = _root_of(folder)
    places = [place for file, line in frames if (place := place_of(file, line, root))]
    fallback = f"{folder.name}/experiment.py" if folder else "the experiment"
    cause = cause.replace(f"{root}{os.sep}", "").replace(f"{PACKAGE}{digest(str(root))[:8]}.", "")
    return f"{places[-1] if places else fallback}: {cause}"


def _root_of(folder: ExperimentFolder | None) -> Path:
    """The folder that messages name files from."""
    return folder.path.parent if folder else Path.cwd()
