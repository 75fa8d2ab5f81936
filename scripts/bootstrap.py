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
NEWEST_WITH_WHEELS = (3, 13)
"""After this Python, `immutables` has no wheel for macOS or Windows, and needs a compiler."""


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
    if not succeeds(*pip, "--require-hashes", "--requirement", pinned):
        sys.exit(why_not_installed(pinned))
    run(*pip, "--no-build-isolation", "--editable", ROOT)
    # On all cores, which pip does not use. Some packages ship files that do not compile.
    compileall = (PYTHON, "-W", "ignore", "-m", "compileall", "-qq", "-j", "0")
    subprocess.run([*compileall, VENV], check=False)
    # Checked by content, so that Python also sees an edit that kept its modification time.
    run(*compileall, "-f", "--invalidation-mode", "checked-hash", ROOT / "workflow/gpu_evidence")


def why_not_installed(pinned: Path) -> str:
    ask = [str(PYTHON), "-c", "import sys; print(*sys.version_info[:2])"]
    major, minor = map(int, subprocess.check_output(ask).split())
    message = f"pip could not install envs/{pinned.name} for Python {major}.{minor}."
    if (major, minor) <= NEWEST_WITH_WHEELS:
        return message
    newest = "{}.{}".format(*NEWEST_WITH_WHEELS)
    return (
        f"{message} Some pinned packages have no wheel for a Python this new. Use Python 3.11 to "
        f"{newest}: delete .venv, and run again with PYTHON=python{newest}."
    )


def succeeds(*command: object) -> bool:
    return not subprocess.run([str(word) for word in command], check=False).returncode


def run(*command: object) -> None:
    if not succeeds(*command):
        sys.exit(f"Set-up stopped at: {' '.join(map(str, command))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
