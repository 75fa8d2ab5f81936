from pathlib import Path

from ..errors import SetupError
from ..experiment.folder import check_name, files_under


def new(name: str, /, *, page: str = "", root: Path | None = None) -> int:
    """Write a small working experiment, with a check, a planted bug and a timing, into NAME/.

    Parameters
    ----------
    name
        The new folder's name, of letters, digits, _ and -.
    page
        Write it around this existing HTML file instead, which may be followed by a ?query.
    root
        The folder to serve the page from. By default the page's own.
    """
    check_name(name)
    if name in ("evidence", "default") or Path(name).exists():
        raise SetupError(f"{name} exists already, or is a name that a run needs")
    if page:
        from .new_page import write_page_experiment

        write_page_experiment(Path(name), page, root)
    elif root:
        raise SetupError("--root says where a page is served from, so it needs --page")
    else:
        _write_from_template(name)
    print(f"Wrote {name}/.")
    print(f"For a quick verdict:     gpu-evidence check {name}")
    print("To publish its evidence: gpu-evidence run --config source=.")
    return 0


def _write_from_template(name: str) -> None:
    Path(name).mkdir()
    for file in files_under(Path(__file__).with_name("template")):
        text = file.read_text("utf-8").replace("{name}", name)
        Path(name, file.name).write_text(text, "utf-8")
