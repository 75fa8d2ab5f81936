from pathlib import Path

import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends.machine import find_browser
from gpu_evidence.backends.native.adapters import choose_adapter
from gpu_evidence.backends.native.backend import play_program
from gpu_evidence.backends.native.player import Player
from gpu_evidence.backends.strict.player import StrictPlayer
from gpu_evidence.pipeline.settings import Settings
from gpu_evidence.program.compiler import compile_plan


@pytest.fixture
def shader_of(tmp_path):
    """The code as the file `k.wgsl`, so that its lines count from 1."""

    def write(code):
        (tmp_path / "k.wgsl").write_text(code)
        return ge.Shader(tmp_path / "k.wgsl")

    return write


@pytest.fixture
def play(tmp_path):
    """Plays steps in this process, and returns the case's record and its readbacks."""

    def play_(steps, *, strict=True, **keywords):
        adapter = choose_adapter("software", find_browser(Settings().browser))
        program = compile_plan(ge.Plan([ge.Case("c", steps, **keywords)]), "e", "quick", tmp_path)
        player = StrictPlayer if strict else Player
        record, arrays = play_program(program, "strict", adapter, lambda case: None, player)
        (case,) = record.cases
        if case.unsupported:
            pytest.skip(f"the adapter lacks {case.unsupported}")
        assert not case.errors
        return case, {Path(name).name: array for name, array in arrays.items()}

    return play_


@pytest.fixture
def expect_marked(play):
    """A line ends in `// race`, `// bounds` or `// unchecked` just if strict finds that there."""

    def check(code, steps, **keywords):
        case, _ = play(steps, **keywords)
        kinds = ("race", "bounds", "unchecked")
        lines = enumerate(code.splitlines(), start=1)
        marked = {(k, n) for n, line in lines for k in kinds if line.endswith(f"// {k}")}
        found = [hazard for hazard in case.hazards if hazard.kind in kinds]
        assert {(h.kind, int(h.place.rpartition(":")[2])) for h in found} == marked, found
        return "\n".join(f"{hazard.message}. {hazard.cure}" for hazard in found)

    return check
