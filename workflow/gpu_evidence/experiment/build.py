"""The reference job: `arrays.npz`, and the page with the compiled plan."""

import html
import shutil
import zlib
from collections.abc import Mapping
from pathlib import Path
from string import Template

import msgspec
import numpy as np

from .. import api as ge
from ..errors import SetupError
from ..evidence.arrays import NUMERIC_KINDS, read_arrays, write_arrays
from ..paths import LIBRARY
from ..pipeline.job_list import TIMED
from ..program.compiler import Compiler
from .folder import ExperimentFolder, files_under
from .guard import only_hashed_files
from .loader import explained, load
from .readme import read_readme
from .site import write_site

PAGE = LIBRARY / "page"


def build_reference(folder: ExperimentFolder, scale: ge.Scale, output: Path) -> None:
    with only_hashed_files(folder), explained(folder):
        experiment = load(folder, "experiment", "experiment", ge.Experiment)
        write_arrays(output / "arrays.npz", _numeric(folder, experiment.reference(scale)))
        # The plan sees exactly what a judge will see.
        reference = ge.Reference(read_arrays(output / "arrays.npz"), scale)
        if folder.has("walkthrough.py"):
            walkthrough = load(folder, "walkthrough", "walkthrough", ge.Walkthrough)
            write_site(folder, walkthrough, reference, output / "page")
            timed = walkthrough.timed
        elif experiment.plan:
            compiler = Compiler(folder, scale)
            plan = compiler.plan(experiment.plan(reference))
            _write_page(folder, output / "page", {**plan, "view": folder.has("view.js")})
            (output / "page" / "data.bin").write_bytes(zlib.compress(compiler.table.data))
            timed = compiler.takes_times
        else:
            raise SetupError(f"{folder.name} needs a `plan`, or a walkthrough.py for its own page")
    if timed:
        (output / TIMED).touch()


def _numeric(folder: ExperimentFolder, values: object) -> dict[str, ge.Array]:
    place = f"{folder.name}/experiment.py: `reference`"
    if not isinstance(values, Mapping):
        raise SetupError(f"{place} must return a dict of arrays, not {type(values).__name__}")
    arrays = {str(name): np.asarray(value) for name, value in values.items()}
    for name, array in arrays.items():
        if array.dtype.kind not in NUMERIC_KINDS:
            raise SetupError(f"{place} returned {name!r} as {array.dtype}; only numbers are saved")
    return arrays


def _write_page(folder: ExperimentFolder, page: Path, plan: Mapping[str, object]) -> None:
    page.mkdir()
    for file in files_under(PAGE):
        (page / file.name).write_bytes(file.read_bytes())
    if folder.has("view.js"):
        shutil.copyfile(folder.path / "view.js", page / "view.js")
    readme = read_readme(folder.path, folder.name)
    index = Template((PAGE / "index.html").read_text("utf-8")).substitute(
        title=html.escape(readme.title),
        question=html.escape(readme.question.replace("`", "").replace("**", "")),
        report="../" * (2 + (plan["scale"] == "full")) + f"index.html#{folder.name}",
    )
    (page / "index.html").write_bytes(index.encode())
    encoded = msgspec.json.encode(plan, order="sorted", enc_hook=lambda value: value.tolist())
    (page / "plan.json").write_bytes(encoded)
