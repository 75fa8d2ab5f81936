import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import msgspec

from ..backends.browser.server import serving
from ..errors import SetupError
from ..evidence.building import reference_today
from ..evidence.currency import Standing
from ..evidence.download import parse_download, save_run
from ..evidence.identity import StoredReference
from ..evidence.judging import judge_stored_reference, judge_stored_run
from ..evidence.layout import ARRAYS, RECORD, page_unit, read_index, reference_unit
from ..experiment.folder import ExperimentFolder, find_experiments
from ..experiment.loader import forget_experiments
from ..paths import BUNDLED_EXPERIMENTS
from ..pipeline.settings import DEADLINE
from .options import EVIDENCE

_ONE_JUDGE = threading.Lock()
_NO_JUDGE = (
    "this server has no judge for this version of {}. "
    "Start it with --source, or download the record."
)


def serve(evidence: Path = EVIDENCE, *, source: Path | None = None, port: int = 0) -> int:
    """Serve the report on this machine, and judge the runs of its live pages. Nothing is stored.

    Parameters
    ----------
    evidence
        The evidence folder.
    source
        The folder of experiments to judge with, in place of the bundled ones.
    port
        The port; by default a free one.
    """
    read_index(evidence)
    if not 0 <= port < 1 << 16:
        raise SetupError(f"there is no port {port}")
    judge = partial(_judge, evidence, find_experiments(source or BUNDLED_EXPERIMENTS))
    with serving(evidence, judge, isolated=True, port=port) as address:
        print(f"Serving {address}/ until Ctrl-C", flush=True)
        while True:
            time.sleep(3600)


def _judge(evidence: Path, found: dict[str, ExperimentFolder], posted: bytes) -> bytes:
    record, arrays = parse_download(posted, "the page's record")
    folder = found.get(record.experiment)
    units = (unit(record.experiment, record.scale) for unit in (reference_unit, page_unit))
    stored = StoredReference.at(*(evidence / unit for unit in units))
    if not folder or not stored or record.sources != stored.sources:
        raise SetupError(_NO_JUDGE.format(record.experiment))
    with _ONE_JUDGE, tempfile.TemporaryDirectory() as scratch:
        # The files may have been edited since the server started.
        folder = ExperimentFolder(folder.path)
        forget_experiments()
        if not (today := reference_today(folder, record.scale, stored, Path(scratch), DEADLINE)):
            raise SetupError(_NO_JUDGE.format(record.experiment))
        if today.identity and today.identity.program != record.program:
            raise SetupError(_NO_JUDGE.format(record.experiment))
        (saved := Path(scratch, "run")).mkdir()
        save_run(saved, record, arrays)
        truth, _ = judge_stored_reference(folder, record.scale, today, None, DEADLINE)
        standing = Standing(record.sources, record.program, today.arrays, today.arrays_hash)
        files = {name: saved / name for name in (RECORD, ARRAYS)}
        summary, _ = judge_stored_run(folder, standing, truth, files, None, DEADLINE)
        return msgspec.json.encode(summary)
