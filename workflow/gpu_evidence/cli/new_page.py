"""Writes an experiment around an existing page, whose files stay where they are."""

import json
import os
import shutil
from pathlib import Path
from urllib.parse import quote

from ..backends.browser.first_look import Look, look_at
from ..errors import SetupError
from ..experiment.folder import is_hidden
from ..experiment.site_listing import SITE
from ..report.verdicts import printable

_EXPERIMENT = """import gpu_evidence.api as ge

walkthrough = ge.Walkthrough(
    folder="{site}",
    entry={entry},
    steps=[ge.Frames({frames}), {capture}],
)
"""
_README = """# {name}

## Question

Does `{page}` {work} without an error, and give the same result again?

## Method

Chrome shows the page twice for {frames} frames, with a fixed clock and fixed chance.
Its WebGPU calls are recorded, and played again in wgpu and under the strict checks.

## What may not be concluded

- That the result is the right one. Nothing is compared with a reference.
- Anything about later frames, or about what the page's controls do.
"""
_MOST_ERRORS = 3
_PACKAGES = "node_modules"


def write_page_experiment(folder: Path, page: str, given_root: Path | None) -> None:
    file, query = _file_and_query(page)
    root = Path(os.path.abspath(given_root.expanduser())) if given_root else file.parent  # noqa: PTH100
    if not root.is_dir():
        raise SetupError(f"the root {given_root} is not a folder")
    if not file.is_relative_to(root):
        raise SetupError(f"{page} is not inside the root {given_root}")
    inside = file.relative_to(root)
    if hidden := next(filter(is_hidden, inside.parts), None):
        raise SetupError(f"{hidden} is hidden, and hidden files are never served or published")
    entry = quote(inside.as_posix()) + query
    look = look_at(root, entry)
    _require_the_right_root(root, look)

    computes = look.canvas is None and look.reads_back
    capture = 'ge.CaptureReadbacks("readbacks")' if computes else _canvas_step(look)
    facts = {"name": folder.name, "frames": look.frames, "site": SITE, "capture": capture}
    folder.mkdir()
    experiment = _EXPERIMENT.format(**facts, entry=json.dumps(entry, ensure_ascii=False))
    (folder / "experiment.py").write_text(experiment, "utf-8")
    work = "compute" if computes else "draw"
    readme = _README.format(**facts, page=inside.as_posix(), work=work)
    (folder / "README.md").write_text(readme, "utf-8")
    for part in sorted({_part_to_link(root, name) for name in look.loaded}):
        _link(folder / SITE / part, root / part)
    _warn(look)


def _canvas_step(look: Look) -> str:
    arguments = ['"canvas"']
    if look.canvas and look.canvas.selector != "canvas":
        arguments.append(json.dumps(look.canvas.selector))
    if look.canvas and look.canvas.index:
        arguments.append(f"index={look.canvas.index}")
    return f"ge.CaptureCanvas({', '.join(arguments)})"


def _file_and_query(page: str) -> tuple[Path, str]:
    if page.startswith(("http://", "https://")):
        raise SetupError(f"{page} is an address. Name the page's HTML file, so that it has a hash")
    path, mark, query = (page, "", "") if Path(page).exists() else page.partition("?")
    # Links on the way are kept, since the page's own addresses go by them.
    file = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100
    if file.is_dir():
        file /= "index.html"
    if not file.is_file():
        raise SetupError(f"the page {os.path.relpath(file)} does not exist")
    if file.suffix.lower() not in (".html", ".htm"):
        raise SetupError(f"{page} is not an HTML file")
    return file, mark + query


def _require_the_right_root(root: Path, look: Look) -> None:
    """An address that climbs out of the root arrives without its `../`."""
    for name in sorted(look.missing):
        if better := next((above for above in root.parents if (above / name).is_file()), None):
            raise SetupError(
                f"the page loads {name}, which lies outside {os.path.relpath(root)}. "
                f"Add --root {os.path.relpath(better)}"
            )


def _part_to_link(root: Path, loaded: str) -> Path:
    """Whole folders, so that the page can grow, but no store of packages and not this project."""
    part = Path()
    for name in loaded.split("/"):
        part /= name
        holds_packages = (
            name == _PACKAGES or name.startswith("@") or (root / part / _PACKAGES).exists()
        )
        if not holds_packages and not Path.cwd().is_relative_to((root / part).resolve()):
            break
    return part


def _link(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.symlink_to(os.path.relpath(target.resolve(), link.parent.resolve()), target.is_dir())
    except (OSError, ValueError):
        print(f"{link} is a copy, since no link can be made here. It will not follow edits.")
        copy = shutil.copytree if target.is_dir() else shutil.copyfile
        copy(target, link)


def _warn(look: Look) -> None:
    for error in look.errors[:_MOST_ERRORS]:
        print(printable(f"It will be red as it is: {error}"))
    advice = 'If it waits for the reader, add a first step such as ge.Click("#start").'
    if look.is_flat:
        print(f"After {look.frames} frames the canvas is one flat colour, which is red. {advice}")
    elif look.canvas is None and not look.reads_back:
        print(f"The page drew into no canvas and read nothing back. {advice}")
