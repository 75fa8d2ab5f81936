"""The files of an experiment's page."""

import html
from string import Template

from ..evidence.layout import PAGE_CHECKS, REPORT, REPORT_PAGES, reference_unit
from ..paths import LIBRARY
from ..program.files import program_files
from ..program.schema import Program
from .folder import ExperimentFolder, files_under
from .readme import Readme, read_readme, without_markup

_PAGE = LIBRARY / "page"


def page_files(program: Program, folder: ExperimentFolder | None) -> dict[str, bytes]:
    """The player, the program, and the experiment's own `view.js` if it has one."""
    files = {file.relative_to(_PAGE).as_posix(): file.read_bytes() for file in files_under(_PAGE)}
    readme = read_readme(folder.path, folder.name) if folder else Readme(program.experiment, {})
    if folder and folder.has("view.js"):
        files["view.js"] = (folder.path / "view.js").read_bytes()
    evidence = "../../.." if program.scale == "full" else "../.."
    reference = reference_unit(program.experiment, program.scale)
    index = Template(files["index.html"].decode()).substitute(
        title=html.escape(without_markup(readme.title)),
        question=html.escape(without_markup(readme.question)),
        report=html.escape(f"{evidence}/{REPORT_PAGES}/{program.experiment}.html"),
        checks=html.escape(f"{evidence}/{reference}/{PAGE_CHECKS}"),
        send=f"{evidence}/{REPORT}#send",
        view="view.js" if "view.js" in files else "",
    )
    return files | {"index.html": index.encode()} | program_files(program)
