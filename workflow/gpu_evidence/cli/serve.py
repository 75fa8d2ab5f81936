import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import msgspec

from ..backends.browser.server import serving
from ..errors import SetupError
from ..evidence.download import parse_download, save_run
from ..evidence.layout import read_index, reference_unit
from ..evidence.stored import Stored
from ..experiment.folder import ExperimentFolder, find_experiments
from ..judge.saved import judge_reference, judge_run
from ..paths import BUNDLED_EXPERIMENTS
from .options import EVIDENCE

_ONE_JUDGE = threading.Lock()


def serve(evidence: Path = EVIDENCE, *, source: Path | None = None, port: int = 0) -> int:
    """Serve the evidence on loopback, and judge the runs that its pages make. Nothing is stored.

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
    base = Stored(evidence, reference_unit(record.experiment, record.scale))
    if (
        not folder
        or not base.folder.is_dir()
        or not folder.sources == record.sources == base.summary.sources
    ):
        raise SetupError(
            f"this server has no judge for this version of {record.experiment}. "
            "Start it with --source, or download the record."
        )
    with _ONE_JUDGE, tempfile.TemporaryDirectory() as saved:
        save_run(Path(saved), record, arrays)
        reference = base.folder / "arrays.npz"
        truth = judge_reference(folder, record.scale, reference)
        return msgspec.json.encode(judge_run(folder, reference, truth, Path(saved)))
