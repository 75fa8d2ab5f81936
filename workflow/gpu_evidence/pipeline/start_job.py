"""The script that rules run. A job and its children import this very library, installed or not."""

import os
import signal
import sys


def _start(arguments: list[str]) -> int:
    from gpu_evidence.pipeline.job_client import SERVE, run_on_server

    if arguments[0] == SERVE:
        from gpu_evidence.pipeline.job_server import serve

        return serve(*map(int, arguments[1:]))
    if (code := run_on_server(arguments)) is not None:
        return code
    from gpu_evidence.pipeline.job import main

    return main(*arguments)


if __name__ == "__main__":
    # Every write is atomic, so there is nothing to tidy, and no traceback is called for.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Importing pathlib would double the cost of handing a job over.
    root = os.path.normpath(f"{os.path.realpath(__file__)}/../../..")
    sys.path.insert(0, root)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (root, os.environ.get("PYTHONPATH"))))
    sys.exit(_start(sys.argv[1:]))
