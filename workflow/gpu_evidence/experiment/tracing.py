"""Follows what an experiment's code reads while it runs.

Python's audit events report files, listings and other processes. Variables, a file's status, a
link's target and the loading of a module have no event, so those functions are wrapped.
"""

import os
import re
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from ..paths import LIBRARY
from .folder import ExperimentFolder
from .inputs import UNSEEN, Inputs, data_inputs, find_module, path_input, state_of
from .loader import PACKAGE, forget_experiments

_HIDES_WHAT_WAS_THERE = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
_UNSEEN_EVENTS = {
    "subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork", "socket.connect",
    "_winapi.CreateProcess",
}  # fmt: skip
_PATH_EVENTS = {
    "open": "file",
    "sqlite3.connect": "file",
    "ctypes.dlopen": "file",
    "os.listdir": "listing",
    "os.scandir": "listing",
}
_EXISTENCE_TESTS = {"exists", "isfile", "isdir", "is_file", "is_dir"}
# What these read describes the machine, and not the experiment.
_MACHINERY = {"importlib", "tempfile", "platform", "locale", "gettext", "linecache", "matplotlib"}
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")
_READS_DATA = ("importlib.resources", "matplotlib.image", "matplotlib.pyplot")
_READS_FOR_THE_AUTHOR = "gpu_evidence.api."
_READS_THROUGH_PYTHON = {"gpu_evidence", "numpy", "pandas", "matplotlib", "PIL", "scipy"}

_FIRST_PATH = list(sys.path)

_active: list["Trace"] = []
_own_modules: set[str] = set()
_noting = threading.local()


class Trace:
    def __init__(self, folder: ExperimentFolder, existence: bool) -> None:
        self.folder, self.existence = folder, existence
        self.inputs: Inputs = {}
        self._files = folder.files
        self._written: set[Path] = set()

    def note(self, name: str) -> None:
        if name not in self.inputs:
            with _unobserved():
                self.inputs[name] = state_of(name, self.folder)

    def note_path(self, kind: str, path: Path, writing: bool = False) -> None:
        if writing:
            self._written.add(path)
        elif self._written.isdisjoint((path, *path.parents)) and self._is_data(path):
            self.note(path_input(kind, path, self.folder))

    def note_module(self, name: str, file: Path) -> None:
        """By its name where that finds it, so that a change of PYTHONPATH is noticed too."""
        # A folder that the experiment itself adds to the path is unknown to whoever checks later.
        with _unobserved(), _replaced(sys, "path", _FIRST_PATH):
            found = find_module(name)
        if found and found.origin == str(file):
            self.note(f"module:{name}")
        else:
            self.note_path("file", file)

    def note_packages(self, imported: Iterable[str], *, on_trust: bool = False) -> None:
        """Compiled code reads files unseen, so after it all of the experiment's files count.

        A package such as h5py can open one anywhere, so only `on_trust` is its result kept.
        """
        names = set(imported) - sys.stdlib_module_names - _own_modules
        for name in names - {"gpu_evidence", "numpy"}:
            self.note(f"package:{name}")
        if names - _READS_THROUGH_PYTHON or UNSEEN in self.inputs:
            for name in data_inputs(self.folder):
                self.note(name)
        if not on_trust and any(map(_has_compiled_code, names - _READS_THROUGH_PYTHON)):
            self.note(UNSEEN)

    def _is_data(self, path: Path) -> bool:
        in_system = str(path).startswith(_SYSTEM_FOLDERS) and not path.is_relative_to("/dev/shm")
        return path in self._files or not (in_system or _is_installed(str(path)))


@contextmanager
def following(folder: ExperimentFolder, *, existence: bool = True) -> Iterator[Trace]:
    """The author's modules are imported afresh inside, so what they read on import is seen."""
    _forget_own_modules()
    trace = Trace(folder, existence)
    _listen()
    with ExitStack() as stack:
        _wrap(stack, type(os.environ), "__getitem__", _variable)
        _wrap(stack, type(os.environ), "__iter__", _all_variables)
        _wrap(stack, os, "stat", _status)
        _wrap(stack, os, "readlink", _link)
        stack.enter_context(_replaced(SourceFileLoader, "get_code", _code_from_source))
        _active.append(trace)
        stack.callback(_active.pop)
        yield trace


def _forget_own_modules() -> None:
    forget_experiments()
    for name in _own_modules:
        sys.modules.pop(name, None)


@cache
def _listen() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _active:
        return
    trace = _active[-1]
    if event in _UNSEEN_EVENTS and _asked_by_the_author(directly=True):
        trace.note(UNSEEN)
    elif event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
        trace.note_path("file", _absolute(arguments[0]), writing=True)
    elif event == "import" and arguments[1] and not _is_installed(arguments[1]):
        # Only a compiled extension is reported with its file.
        trace.note_module(arguments[0], Path(arguments[1]))
    elif event in _PATH_EVENTS and _is_path(arguments[0]) and _asked_by_the_author():
        writing = event == "open" and bool(arguments[2] & _HIDES_WHAT_WAS_THERE)
        trace.note_path(_PATH_EVENTS[event], _absolute(arguments[0]), writing)


def _variable(trace: Trace, environment: object, name: object) -> None:
    if isinstance(name, str | bytes) and _asked_by_the_author(directly=True):
        trace.note(f"variable:{os.fsdecode(name)}")


def _all_variables(trace: Trace, environment: object) -> None:
    if _asked_by_the_author(directly=True):
        trace.note(UNSEEN)


def _status(trace: Trace, path: Any = None, *arguments: object) -> None:
    if not _is_path(path):
        return
    # `os.path` calls `os.stat` itself, and pathlib through one more function.
    caller, next_caller = sys._getframe(2).f_code, sys._getframe(3).f_code
    asker = next_caller if caller.co_name in ("stat", "getsize") else caller
    if not _is_library(asker.co_filename):
        kind = "file"
    elif trace.existence and not _EXISTENCE_TESTS.isdisjoint((caller.co_name, next_caller.co_name)):
        kind = "exists"
    else:
        return
    if _asked_by_the_author(directly=True):
        trace.note_path(kind, _absolute(path))


def _link(trace: Trace, path: Any = None, *arguments: object) -> None:
    # A link on the way to the experiments only says where this machine keeps them.
    if _is_path(path) and _asked_by_the_author(directly=True):
        link = _absolute(path)
        if not trace.folder.path.is_relative_to(link):
            trace.note_path("link", link)


def _code_from_source(loader: SourceFileLoader, name: str) -> CodeType | None:
    """Cached bytecode goes by size and modification time, and would hide some edits."""
    if _is_installed(loader.path):
        return super(SourceFileLoader, loader).get_code(name)
    _own_modules.add(name)
    if _active:
        _active[-1].note_module(name, Path(loader.path))
    return compile(loader.get_data(loader.path), loader.path, "exec", dont_inherit=True)


def _asked_by_the_author(directly: bool = False) -> bool:
    """Whether the call leads back to the author's code; if `directly`, not through ours."""
    if getattr(_noting, "now", False):
        return False
    frame: FrameType | None = sys._getframe(1)
    while frame:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if package.startswith(PACKAGE) or not _is_library(frame.f_code.co_filename):
            return True
        reads_data = module.startswith(_READS_DATA) or frame.f_code.co_name == "get_data"
        if package in _MACHINERY and not reads_data:
            return False
        if package == "gpu_evidence" and module != __name__:
            return not directly and module.startswith(_READS_FOR_THE_AUTHOR)
        frame = frame.f_back
    # Our threads have frames of ours, so this is one such as `pool.map(np.load, files)` starts.
    return threading.current_thread() is not threading.main_thread()


@cache
def _has_compiled_code(package: str) -> bool:
    with _unobserved():
        spec = find_module(package)
        files = [Path(spec.origin)] if spec and spec.origin else []
        for folder in (spec and spec.submodule_search_locations) or ():
            files += Path(folder).rglob("*")
    return any(file.name.endswith(tuple(EXTENSION_SUFFIXES)) for file in files)


def _is_library(file: str) -> bool:
    return file.startswith("<") or _is_installed(file)


@cache
def _is_installed(path: str) -> bool:
    place = Path(path)
    if place.is_relative_to(LIBRARY):
        return not place.is_relative_to(LIBRARY / "bundle")
    in_python = place.is_relative_to(_STANDARD_LIBRARY)
    if in_python or not {"site-packages", "dist-packages"}.isdisjoint(place.parts):
        return True
    return any(
        place.relative_to(folder).parts[0] in _installed_in(folder)
        for folder in place.parents
        if str(folder) in sys.path
    )


@cache
def _installed_in(folder: Path) -> set[str]:
    """What `pip install --target` put there. An editable package has no such record beside it."""
    with _unobserved():
        lists = [record.read_text("utf-8") for record in folder.glob("*.dist-info/RECORD")]
    return {re.split("[/,]", line)[0] for text in lists for line in text.splitlines()}


def _is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _absolute(path: Any) -> Path:
    return Path(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100 (links stay as they are named)


@contextmanager
def _unobserved() -> Iterator[None]:
    before, _noting.now = getattr(_noting, "now", False), True
    try:
        yield
    finally:
        _noting.now = before


def _wrap(stack: ExitStack, owner: object, name: str, note: Callable[..., None]) -> None:
    original = getattr(owner, name)

    def noted(*arguments: Any, **keywords: Any) -> Any:
        if _active:
            note(_active[-1], *arguments)
        return original(*arguments, **keywords)

    stack.enter_context(_replaced(owner, name, noted))


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)
