"""An experiment's files include all that its Python names, wherever in a file it does so."""

import pytest

from gpu_evidence.experiment.folder import ExperimentFolder

BEFORE = "from ..shared import first\n\n\ndef early():\n    pass\n\n\n"
AFTER = "\n\n\ndef late():\n    pass\n"


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("def lazy():\n    from ..shared import second", {"second.py"}),
        ("x = 1; from \\\n  ..shared import second", {"second.py"}),
        ('def read():\n    return open("../shared/data.txt")', {"data.txt"}),
        ('@cached("../shared/data.txt")\ndef read():\n    pass', {"data.txt"}),
        (
            'X = "../shared/data.txt", """\ndef not_code():\nclass Nor:\ndef this():\n"""',
            {"data.txt"},
        ),
        ('# from ..shared import second\nX = "from ..shared import second"', set()),
    ],
)
def test_a_name_counts_after_definitions_too_but_not_in_a_comment(tmp_path, code, named):
    for name in ("e/experiment.py", "shared/first.py", "shared/second.py", "shared/data.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "e/experiment.py").write_text(BEFORE + code + AFTER)
    found = {file.name for file in ExperimentFolder(tmp_path / "e").files}
    assert found == {"experiment.py", "first.py", *named}


def test_links_are_followed_but_not_in_a_circle_or_to_nowhere(tmp_path):
    for name in ("e/experiment.py", "assets/mesh.obj", "other/picture.png", "unrelated.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    links = {
        "e/assets": "../assets",
        "assets/up": "..",
        "assets/broken": "nowhere",
        "assets/other": "../other",
        "other/back": "../assets",
    }
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    folder = ExperimentFolder(tmp_path / "e")
    found = set(map(folder.relative, folder.files))
    assert found == {"e/experiment.py", "e/assets/mesh.obj", "e/assets/other/picture.png"}
