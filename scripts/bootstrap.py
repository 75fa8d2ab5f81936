"""Makes `.venv` from the pinned requirements, then gets a browser. Needs only Python."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def main(requirements: str, *run_arguments: str) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("gpu-evidence needs Python 3.11 or newer. Name one in the variable PYTHON.")
    pinned, installed = ROOT / "envs" / requirements, VENV / requirements
    if not installed.exists() or installed.read_bytes() != pinned.read_bytes():
        print(f"Installing envs/{requirements} into .venv", flush=True)
        install(pinned)
        shutil.copyfile(pinned, installed)
    run(PYTHON, ROOT / "scripts" / "get_browser.py", VENV / "browser", *run_arguments)


def install(pinned: Path) -> None:
    if not PYTHON.exists() or not list(VENV.glob("*/pip*")):
        run(sys.executable, "-m", "venv", VENV)
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "--no-deps")
    run(*pip, "--require-hashes", "--requirement", pinned)
    run(*pip, "--no-build-isolation", "--editable", ROOT)
    # On all cores, which pip does not use. Some packages ship files that do not compile.
    compileall = (PYTHON, "-W", "ignore", "-m", "compileall", "-qq", "-j", "0")
    subprocess.run([*compileall, VENV], check=False)
    # Checked by content, so that Python also sees an edit that kept its modification time.
    run(*compileall, "-f", "--invalidation-mode", "checked-hash", ROOT / "workflow/gpu_evidence")


def run(*command: object) -> None:
    words = [str(word) for word in command]
    if subprocess.run(words, check=False).returncode:
        sys.exit(f"Set-up stopped at: {' '.join(words)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
