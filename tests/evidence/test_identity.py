"""What outdates a run and what does not. The runs are real; all else happens in this process."""

import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpu_evidence.errors import SetupError
from gpu_evidence.evidence import building
from gpu_evidence.evidence.building import build_reference
from gpu_evidence.evidence.identity import StoredReference
from gpu_evidence.evidence.rounding import bytes_agree, documents_agree, first_difference
from gpu_evidence.experiment.build import build as build_in_memory
from gpu_evidence.experiment.folder import ExperimentFolder
from gpu_evidence.experiment.inputs import still_hold
from gpu_evidence.experiment.slicing import program_code, study_code
from support import edit, read, reconcile, snapshot, verdicts, write_experiment

SMALL = """
import os, sys
from pathlib import Path
import numpy as np
import gpu_evidence.api as ge

N = ["data/n.txt"]

def reference(scale):
    return {{"x": np.linspace(1, 2, 64) * ({reference})}}

def plan(reference):
    x = ge.Buffer((reference["x"] * ({plan})).astype(np.float32))
    return ge.Plan([ge.Case("copy", [ge.Read("x", x)])])

experiment = ge.Experiment(reference=reference, plan=plan, judge=lambda *_: [])
"""
# Stands for a CPU or a clock: nothing can follow it.
HIDDEN = "sys.hidden_factor"


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Builds `SMALL`, each time in view of the build before."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "hidden_factor", 1, raising=False)
    outputs = []

    def build_(reference="1", plan="1"):
        home = tmp_path / "claims/small"
        write_experiment(home, experiment_py=SMALL.format(reference=reference, plan=plan))
        stored = StoredReference.at(outputs[-1], outputs[-1] / "page") if outputs else None
        (output := tmp_path / f"build{len(outputs)}").mkdir(exist_ok=True)
        built = build_reference(ExperimentFolder(home), "quick", output, stored, 60)
        outputs.append(output)
        return built, StoredReference.at(output, output / "page"), ExperimentFolder(home)

    return build_


@pytest.mark.parametrize("place", ["reference", "plan"])
def test_another_cpus_last_bits_change_no_stored_byte(build, tmp_path, place):
    build(**{place: HIDDEN})
    sys.hidden_factor = 1 + 2e-7
    build(**{place: HIDDEN})
    assert snapshot(tmp_path / "build0") == snapshot(tmp_path / "build1")
    sys.hidden_factor = 1.01
    with pytest.raises(SetupError, match=f"the {place} is not repeatable"):
        build(**{place: HIDDEN})


@pytest.mark.parametrize("place", ["reference", "plan"])
def test_an_edit_counts_however_small(build, place):
    assert build()[0].identity.program != build(**{place: "1 + 2e-7"})[0].identity.program


@pytest.mark.parametrize(
    ("place", "factor"),
    [
        ("reference", "np.random.default_rng().random()"),
        ("reference", "1 + 1e-12 * np.random.random(64)"),
        ("plan", "np.random.random()"),
    ],
)
def test_an_unseeded_generator_is_an_error(build, place, factor):
    with pytest.raises(SetupError, match=f"the {place} is not repeatable"):
        build(**{place: factor})


@pytest.mark.parametrize("place", ["reference", "plan"])
@pytest.mark.parametrize(
    "factor",
    [
        "np.loadtxt('data/n.txt')",
        "float(Path('claims/.hidden').read_text())",
        "len(os.listdir('data'))",
        "len(list(Path('data').glob('*.txt')))",
        "1 + Path('data/new.txt').exists()",
        "1 + os.path.isfile('data/new.txt')",
        "os.path.getsize('data/grows.txt')",
        "Path('data/grows.txt').stat().st_size",
        "len(Path('data/link').resolve().name)",
        "(lambda f: (f.seek(0), float(f.read()), f.close())[1])(open('data/n.txt', 'a+'))",
        "float(os.getenv('FACTOR', '1'))",
        "1 + ('FACTOR' in os.environ)",
        "__import__('mine.deep').deep.N",
        "__import__('mine').READ_ON_IMPORT",
        "float(__import__('pkgutil').get_data('mine', 'deep.py')[-1:])",
        "next(__import__('concurrent.futures').futures.ThreadPoolExecutor().map(np.loadtxt, N))",
    ],
)
def test_what_is_taken_from_outside_is_followed(build, tmp_path, monkeypatch, place, factor):
    write_experiment(tmp_path / "data", n_txt="1", grows_txt="1")
    (tmp_path / "data/link").symlink_to("n.txt")
    write_experiment(tmp_path / "claims", _hidden="1")
    reads = "READ_ON_IMPORT = float(open('data/n.txt').read())"
    write_experiment(tmp_path / "src/mine", __init___py=reads, deep_py="N = 1")
    monkeypatch.syspath_prepend(tmp_path / "src")
    monkeypatch.delenv("FACTOR", raising=False)
    before, stored, folder = build(**{place: factor})
    assert still_hold(before.inputs, folder)
    assert not any(str(tmp_path) in name for name in before.identity.reads)

    write_experiment(tmp_path / "data", new_txt="", grows_txt="11")
    (tmp_path / "data/link").unlink()
    (tmp_path / "data/link").symlink_to("grows.txt")
    for name in ("data/n.txt", "claims/.hidden", "src/mine/deep.py"):
        edit(tmp_path / name, "1", "2")
    monkeypatch.setenv("FACTOR", "2")
    assert not still_hold(before.inputs, folder)
    assert not stored.is_from(folder)
    after, _, _ = build(**{place: factor})
    assert after.identity.program != before.identity.program
    assert after.identity.sources != before.identity.sources


def test_a_package_installed_into_any_folder_is_imported_once(build, tmp_path, monkeypatch):
    once = "import builtins\nassert not hasattr(builtins, 'was_here')\nbuiltins.was_here = N = 1"
    write_experiment(tmp_path / "target/once", __init___py=once)
    write_experiment(tmp_path / "target/once-1.dist-info", RECORD="once/__init__.py,,")
    monkeypatch.syspath_prepend(tmp_path / "target")
    built, _, _ = build(reference="__import__('once').N")
    assert "module:once" not in built.inputs


@pytest.mark.parametrize(("package", "trusted"), [("msgspec", False), ("lark", True)])
def test_compiled_code_may_have_read_anything(tmp_path, package, trusted):
    code = f"import {package}" + SMALL.format(reference=f"len({package}.__name__)", plan="1")
    write_experiment(tmp_path / "claims/small", experiment_py=code)
    folder = ExperimentFolder(tmp_path / "claims/small")
    (tmp_path / "build").mkdir()
    built = build_reference(folder, "quick", tmp_path / "build", None, 60)
    assert still_hold(built.inputs, folder) == trusted


def test_another_process_is_asked_again_every_time(build, tmp_path):
    (tmp_path / "n").write_text("1")
    factor = "float(__import__('subprocess').check_output(['cat', 'n']))"
    first, stored, folder = build(factor)
    assert not still_hold(first.inputs, folder)
    assert not stored.is_from(folder)
    assert build(factor)[0].identity == first.identity
    (tmp_path / "n").write_text("1.0000002")
    assert build(factor)[0].identity.sources != first.identity.sources


def test_a_walkthrough_is_its_steps_and_its_files(tmp_path):
    def build():
        (output := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        return build_reference(ExperimentFolder(home), "quick", output, None, 60)

    home = tmp_path / "app"
    write_experiment(home / "site", index_html="<p>\n")
    write_experiment(
        home,
        experiment_py="import gpu_evidence.api as ge\n"
        "experiment = ge.Experiment(reference=lambda scale: {}, judge=lambda *_: [])",
        walkthrough_py="import gpu_evidence.api as ge\n"
        "walkthrough = ge.Walkthrough(folder='site', steps=[ge.Click('#a')])",
    )
    first = build()
    edit(home / "walkthrough.py", "import gpu", "# A comment.\nimport gpu")
    (home / "site/index.html").write_bytes(b"<p>\r\n")
    assert build().identity.program == first.identity.program
    assert still_hold(first.inputs, ExperimentFolder(home))
    write_experiment(home / "site", new_js="")
    assert not still_hold(first.inputs, ExperimentFolder(home))
    second = build()
    edit(home / "walkthrough.py", "#a", "#b")
    assert len({built.identity.program for built in (first, second, build())}) == 3


FILES = {
    "experiment_py": '''
        """Words."""
        import numpy as np
        import gpu_evidence.api as ge
        from . import scene
        from .judging import judge
        RNG = np.random.default_rng(1)
        NOISE = RNG.normal(0, 1)
        LIMIT = np.sqrt(2)
        TABLE = {}
        TABLE["a"] = 3
        def register(function):
            TABLE[function.__name__] = function
        @register
        def registered():
            return 4
        def reference(scale):
            return {"x": RNG.random(scene.SIZE) * TABLE["a"]}  # a remark
        experiment = ge.Experiment(reference=reference, judge=judge)
        ''',
    "scene_py": "from .base import UNIT\nSIZE = 5 * UNIT\nTOLERANCE = 6\n",
    "base_py": "UNIT = 7\n",
    "judging_py": "from . import scene\nscene.SIZE += 8\ndef judge(*_):\n    yield 9\n",
    "cpu_py": """
        import gpu_evidence.api as ge
        from .base import UNIT
        study = ge.Study(measure=lambda *_: UNIT + 10, judge=lambda *_: 11)
        """,
}


@pytest.mark.parametrize(
    ("file", "old", "new", "changes"),
    [
        ("experiment.py", "Words.", "Other words.", []),
        ("experiment.py", "# a remark", "\n\n# another", []),
        ("experiment.py", "\n", "\r\n", []),
        ("experiment.py", "sqrt(2)", "sqrt(3)", []),
        ("experiment.py", "import numpy as np", "import numpy as np, json", []),
        ("experiment.py", "judge=judge", "judge=judge, judge_reference=lambda _: [LIMIT]", []),
        ("scene.py", "6", "60", []),
        ("judging.py", "9", "90", []),
        ("cpu.py", "11", "110", []),
        ("experiment.py", "normal(0, 1)", "normal(0, 1, 9)", ["program"]),
        ("experiment.py", "= 3", "= 30", ["program"]),
        ("experiment.py", "return 4", "return 40", ["program"]),
        ("scene.py", "5", "5.0", ["program"]),
        ("judging.py", "8", "80", ["program"]),
        ("cpu.py", "10", "100", ["study"]),
        ("base.py", "7", "70", ["program", "study"]),
    ],
)
def test_code_counts_if_it_can_shape_a_measurement(tmp_path, file, old, new, changes):
    def hashes():
        folder = ExperimentFolder(tmp_path / "a")
        return {"program": program_code(folder).hash, "study": study_code(folder, "cpu").hash}

    write_experiment(tmp_path / "a", **FILES)
    before = hashes()
    edit(tmp_path / "a" / file, old, new)
    assert [name for name, after in hashes().items() if after != before[name]] == changes


def test_a_run_is_current_as_long_as_the_gpu_is_asked_the_same(project):
    file = project / "tiny/experiment.py"
    edit(file, "COUNT", "POINTS")
    edit(file, ', expect=reference["y"].astype(np.float32)', "")
    reconcile(project)
    assert set(verdicts(project).values()) == {"pass"}
    edit(file, "range(1, 8)", "range(1, 9)")
    reconcile(project)
    assert verdicts(project) == {"reference": "pass", "chrome": "fail", "wgpu": "fail"}
    edit(file, "np.arange(POINTS)", "np.arange(1, POINTS + 1)")
    reconcile(project)
    assert verdicts(project) == {"reference": "pass", "chrome": "outdated", "wgpu": "outdated"}


def test_a_later_compiler_outdates_nothing(project, monkeypatch):
    def compile_otherwise(experiment, reference):
        built = build_in_memory(experiment, reference)
        built.program.cases[0].limits["maxBufferSize"] = 1 << 29
        return built

    before = read(project / "evidence/reference/tiny/identity.json")
    monkeypatch.setattr(building, "build", compile_otherwise)
    monkeypatch.setattr(building, "code_hash", lambda stage: "a later version")
    (project / "tiny/notes.txt").touch()
    reconcile(project)
    assert read(project / "evidence/reference/tiny/identity.json")["program"] != before["program"]
    assert set(verdicts(project).values()) == {"pass"}


def test_a_windows_checkout_changes_nothing(project):
    (project / "tiny/mesh.obj").write_text("v 0 0 0\nv 1 0 0\n")
    reconcile(project)
    before = snapshot(project / "evidence")
    for file in (project / "tiny").iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (project / "tiny/desktop.ini").write_text("[.ShellClassInfo]")
    reconcile(project)
    assert snapshot(project / "evidence") == before


@given(st.integers(0, 2**32), st.integers(-20, 20), st.sampled_from([np.float32, np.float64]))
def test_rounding_is_told_from_a_change(seed, exponent, kind):
    rng = np.random.default_rng(seed)
    a = (rng.uniform(0.5, 1, 50) * 2.0**exponent).astype(kind)
    rounded, changed = np.nextafter(a, kind(np.inf)), a.copy()
    changed[rng.integers(50)] *= 1.1
    assert first_difference({"a": a}, {"a": rounded}) is None
    assert first_difference({"a": a}, {"a": rounded}, exact=True) == "a"
    assert first_difference({"a": a}, {"a": changed}) == "a"
    uploaded = a.astype(np.float32).tobytes()
    assert bytes_agree(uploaded, rounded.astype(np.float32).tobytes())
    assert not bytes_agree(uploaded, changed.astype(np.float32).tobytes())


def test_a_shader_may_round_its_decimals_but_not_change_its_integers():
    shader = {"code": "const a = 0.1234567;\nconst n = 1000000;"}
    assert documents_agree(shader, {"code": "const a = 0.1234568;\r\nconst n = 1000000;"})
    assert not documents_agree(shader, {"code": "const a = 0.1234567;\nconst n = 1000001;"})


def test_counts_are_not_taken_for_floats_that_round():
    assert not bytes_agree(np.uint32([5, 6, 7, 8]).tobytes(), np.uint32([5, 6, 7, 9]).tobytes())
