"""What an experiment's code took from outside itself, as a compiler's depfile lists it.

An input is named `kind:what`, such as `file:poly/mesh.obj` or `variable:SIZE`. Its state is a hash.
A path is relative to the folder of experiments if it lies inside or the code spells it out as
`../…`. Any other is absolute, and only its state counts towards what is published.
"""

import importlib.metadata
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path, PureWindowsPath

from ..evidence.hashes import digest
from .folder import ExperimentFolder, content_hash, is_hidden
from .site_listing import list_site
from .syntax import meaning_hash

Inputs = dict[str, str]
"""States by name."""

UNSEEN = "unseen:"
"""Another process or the network. What it gave cannot be known without running the code again."""
_CODE_AND_PROSE = (".py", ".md", ".rst", ".txt")


def path_input(kind: str, path: Path, folder: ExperimentFolder) -> str:
    if path.is_relative_to(folder.path.parent) or any(f.is_relative_to(path) for f in folder.files):
        return f"{kind}:{folder.relative(path)}"
    return f"{kind}:{path.as_posix()}"


def data_inputs(folder: ExperimentFolder) -> list[str]:
    """All of the experiment's files that might be data, for code whose reading was not seen."""
    files = (file for file in folder.files if file.suffix not in _CODE_AND_PROSE)
    return sorted(path_input("file", file, folder) for file in files)


def state_of(name: str, folder: ExperimentFolder) -> str:
    kind, _, what = name.partition(":")
    path = Path(os.path.normpath(folder.path.parent / what))
    with suppress(OSError, ValueError):
        match kind:
            case "file" if path.is_file():
                return content_hash(path)
            case "listing":
                return digest(sorted(e.name for e in path.iterdir() if not is_hidden(e.name)))
            case "site":
                public = list_site(path).public
                return digest(sorted((name, content_hash(file)) for name, file in public.items()))
            case "link":
                return digest(path.readlink().as_posix())
            case "exists":
                return str(path.exists())
            case "variable" if what in os.environ:
                return digest(os.environ[what])
            case "module" if (spec := find_module(what)) and spec.origin:
                file = Path(spec.origin)
                return meaning_hash(file) if file.suffix == ".py" else content_hash(file)
            case "package":
                return _installed_state(what)
    return ""


def still_hold(inputs: Inputs, folder: ExperimentFolder) -> bool:
    return UNSEEN not in inputs and all(state_of(n, folder) == s for n, s in inputs.items())


def publishable(inputs: Iterable[str]) -> list[str]:
    """The names that mean the same on another machine, and say nothing about this one."""
    return sorted(name for name in inputs if _is_portable(name) and not _is_installed(name))


def inputs_hash(code: str, inputs: Inputs) -> str:
    """The same on every machine that has the same code and data, wherever they lie."""
    named = [(name, inputs[name]) for name in publishable(inputs)]
    unnamed = sorted(state for name, state in inputs.items() if not _is_portable(name))
    return digest(code, named, unnamed)


def hash_today(code: str, names: Iterable[str], folder: ExperimentFolder) -> str:
    """`inputs_hash` from stored names. It differs from the stored hash if some had no name."""
    return inputs_hash(code, {name: state_of(name, folder) for name in publishable(names)})


def may_have_changed_unseen(inputs: Inputs) -> bool:
    return UNSEEN in inputs or any(map(_is_installed, inputs))


def _is_installed(name: str) -> bool:
    return name.startswith("package:")


def _is_portable(name: str) -> bool:
    return name != UNSEEN and not PureWindowsPath(name.partition(":")[2]).anchor


def find_module(name: str) -> ModuleSpec | None:
    """Where an import would find it today, without importing the packages above it."""
    top, *parts = name.split(".")
    spec = next(filter(None, (finder.find_spec(top, None) for finder in sys.meta_path)), None)
    for part in parts:
        if spec:
            spec = PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return spec


def _installed_state(name: str) -> str:
    """The installer's list of files and their hashes changes with every version."""
    found = list(importlib.metadata.distributions(name=name))
    if not found:
        owners = importlib.metadata.packages_distributions().get(name, [])
        found = [importlib.metadata.distribution(owner) for owner in owners]
    return digest([(package.version, package.read_text("RECORD")) for package in found])
