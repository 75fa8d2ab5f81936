"""The script that rules run. A job and its children import this very library, installed or not."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    root = str(Path(__file__).resolve().parents[2])
    sys.path.insert(0, root)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (root, os.environ.get("PYTHONPATH"))))

    from gpu_evidence.pipeline.job import main

    sys.exit(main(*sys.argv[1:]))
