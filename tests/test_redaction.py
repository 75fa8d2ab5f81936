import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpu_evidence.api as ge
from gpu_evidence.judge.tally import Tally
from gpu_evidence.redaction import without_paths


@pytest.mark.parametrize(
    ("message", "published"),
    [
        ("No such file: '/home/Jane Doe/data/a.npy'", "No such file: '<path>'"),
        ("/Users/Jane Doe/golden.npy not found.", "<path> not found."),
        ("no folder /Users/Jane Doe", "no folder <path>"),
        ("'/home/Ann O'Brien' is empty", "'<path>' is empty"),
        (r"cannot open 'C:\\Users\\Jane Doe'", "cannot open '<path>'"),
        (r"in (C:\Program Files (x86)\Jane\a.py) at 3", "in (<path>) at 3"),
        (r"from \\server\jane\a.csv: denied", "from <path>: denied"),
        ("copy /home/jane/a.txt to /mnt/Jane D/b.txt failed", "copy <path> to <path> failed"),
        ("see file:///home/jane/a.html\nand ../Jane Doe/b.npy", "see <path>\nand <path>"),
    ],
)
def test_a_path_goes_whole(message, published):
    assert without_paths(message) == published


@pytest.mark.parametrize(
    "message",
    [
        "unknown readback 'speed/horner/y'. Known: a/b, c/d",
        "let y = x / 2.0 / z; // halved /* twice */",
        "poly/experiment.py:3: see http://127.0.0.1:80/a/b.js and (a+b)/c/d",
    ],
)
def test_other_text_stays(message):
    assert without_paths(message) == message


def test_a_path_that_exists_ends_where_it_does(tmp_path):
    (tmp_path / "jane.doe and co").mkdir()
    assert without_paths(f"{tmp_path}/jane.doe and co is empty") == "<path> is empty"


@pytest.mark.parametrize(
    "sentence", ["['cc', '-I{}']", "failed:{}", "sqlite://{}", r"b'no\n{}'", "<{}>", "x->{}"]
)
def test_a_path_goes_though_it_is_glued_to_other_text(tmp_path, sentence):
    published = without_paths(sentence.format(tmp_path / "Jane Doe" / "a.npy"))
    assert "<path>" in published
    assert not any(part in published for part in ["Jane", "Doe", *tmp_path.parts[1:]])


def test_an_error_that_a_judge_quotes_loses_its_path_and_a_formula_stays(tmp_path):
    detail = f"No such file: '{tmp_path}/Jane Doe/a.npy'\nx /2u is read at e/k.wgsl:9"
    tally = Tally("e", "quick")
    tally.add(ge.Check("golden", False, 1, 0, "it is needed", detail=detail))
    assert tally.summary.checks[0].detail == "No such file: '<path>'\nx /2u is read at e/k.wgsl:9"


def test_a_relative_path_that_the_system_names_goes_too():
    error = FileNotFoundError(2, "No such file", "Jane Doe/a.npy")
    assert without_paths(str(error), error) == "[Errno 2] No such file: '<path>'"


@given(
    st.lists(st.from_regex(r"Q[Q é_-]{0,5}Q", fullmatch=True), min_size=2, max_size=4),
    st.sampled_from(["/", "C:\\", "~/"]),
    st.sampled_from(["{}", "bad {}: 3", "in '{}' now", "({})", '"{}.npy" is gone']),
)
def test_no_part_of_any_path_is_left(parts, root, sentence):
    assert "Q" not in without_paths(sentence.format(root + root[-1].join(parts)))
