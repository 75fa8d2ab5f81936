"""Finds or installs a browser, which brings its own software adapter, and notes its path."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from gpu_evidence.backends.machine import BROWSER_VARIABLE, INSTALL_BROWSER, working_browser
from gpu_evidence.errors import SetupError

DEBIAN_PACKAGES = ("chromium-headless-shell", "libvulkan1", "mesa-vulkan-drivers")


def main(note: str, *run_arguments: str) -> None:
    if os.environ.get(BROWSER_VARIABLE) or any(map(names_a_browser, run_arguments)):
        return
    for install in (None, download_with_playwright, install_from_debian):
        if install:
            install()
        with suppress(SetupError):
            Path(note).write_text(f"{working_browser()}\n", "utf-8")
            return
    # Not fatal: `backends=wgpu` can do without, and a job that cannot will say so.
    print(f"No working browser was found. {INSTALL_BROWSER}", file=sys.stderr)


def names_a_browser(argument: str) -> bool:
    if argument.endswith((".yaml", ".yml", ".json")):
        file = Path(argument.rpartition("=")[2])
        return file.is_file() and bool(re.search(rb'\bbrowser"?\s*:', file.read_bytes()))
    return argument.startswith("browser=")


def download_with_playwright() -> None:
    print("Downloading Chromium with Playwright", flush=True)
    # Off Linux, only the full browser reaches the GPU.
    kind = "--only-shell" if sys.platform == "linux" else "--no-shell"
    command = [sys.executable, "-m", "playwright", "install", kind, "chromium"]
    if subprocess.run(command, capture_output=True).returncode:
        print("The download failed", flush=True)


def install_from_debian() -> None:
    if sys.platform == "linux" and os.geteuid() == 0 and shutil.which("apt-get"):
        print(f"Installing {', '.join(DEBIAN_PACKAGES)} with apt-get", flush=True)
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for action in (["update"], ["install", "-y", "--no-install-recommends", *DEBIAN_PACKAGES]):
            subprocess.run(["apt-get", "-qq", *action], env=quiet, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main(*sys.argv[1:])
