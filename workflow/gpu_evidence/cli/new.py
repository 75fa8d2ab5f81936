from pathlib import Path

from ..errors import SetupError
from ..experiment.folder import check_name, files_under


def new(name: str, /) -> int:
    """Write a small working experiment, with a check, a control and a timing, into NAME/.

    Parameters
    ----------
    name
        Letters, digits, _ and -.
    """
    check_name(name)
    if name in ("evidence", "default") or Path(name).exists():
        raise SetupError(f"{name} exists already, or is a name that a run needs")
    Path(name).mkdir()
    for file in files_under(Path(__file__).with_name("template")):
        text = file.read_text("utf-8").replace("{name}", name)
        Path(name, file.name).write_text(text, "utf-8")
    print(f"Wrote {name}/.")
    print(f"For a quick verdict:     gpu-evidence check {name}")
    print("To publish its evidence: gpu-evidence run --config source=.")
    return 0
