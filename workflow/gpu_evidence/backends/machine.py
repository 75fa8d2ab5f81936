"""The browser and the drivers, as their files show them."""

import hashlib
import importlib
import os
import platform
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import SetupError

BROWSER_VARIABLE = "GPU_EVIDENCE_BROWSER"
INSTALL_BROWSER = (
    "Install one with `python -m playwright install --with-deps chromium` or, on Debian, "
    "`sudo apt-get install chromium-headless-shell`, or name yours in the setting `browser`."
)

_PATIENCE_SECONDS = 20
_COMMANDS = (
    "chromium-headless-shell",
    "chromium",
    "google-chrome-stable",
    "google-chrome",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
_PLAYWRIGHT_CACHES = (".cache", "Library/Caches", "AppData/Local")
_PLAYWRIGHT_BUILDS = (
    "chromium_headless_shell-*/*linux*/*headless*shell",
    "chromium-*/*linux*/chrome",
    "chromium-*/*/*.app/Contents/MacOS/*",
    "chromium-*/*/chrome.exe",
)
# Where a launcher script's real program lives.
_BROWSER_HOMES = ("/usr/lib/chromium", "/usr/lib64/chromium-browser", "/opt/google/chrome")
_BROWSER_FILES = ("chrome", "chromium", "chromium-headless-shell", "libvk_swiftshader.so")
_SWIFTSHADER = "vk_swiftshader_icd.json"
_DRIVER_VARIABLES = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES")
_DRIVER_FOLDERS = ("/etc", "/usr/share", "/usr/local/share", "~/.local/share", "~/.config")
_DISPLAY_ADAPTERS = r"SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}"
_MACOS_VERSION = Path("/System/Library/CoreServices/SystemVersion.plist")
_LIBRARY_FOLDERS = (f"/usr/lib/{platform.machine()}-linux-gnu", "/usr/lib64", "/usr/lib")


def installed_browsers(setting: str = "") -> list[Path]:
    """The one that is named, or else all that are found, best first. Some may not start."""
    if named := setting or os.environ.get(BROWSER_VARIABLE):
        if found := shutil.which(named):
            return [Path(found).absolute()]
        raise SetupError(f"the browser {named!r} is not an executable file")
    browsers = [Path(found) for command in _COMMANDS if (found := shutil.which(command))]
    custom = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    caches = [Path.home() / cache / "ms-playwright" for cache in _PLAYWRIGHT_CACHES]
    for cache in [Path(custom)] if custom else caches:
        for pattern in _PLAYWRIGHT_BUILDS:
            browsers += sorted(cache.glob(pattern), reverse=True)
    return browsers


def find_browser(setting: str = "") -> Path | None:
    """The first that brings SwiftShader, which wgpu can borrow without starting it."""
    return next(filter(swiftshader_driver, installed_browsers(setting)), None)


def working_browser(setting: str = "") -> Path:
    """The first that starts. Ubuntu's `chromium-browser` may be a stub that asks for a snap."""
    browsers = installed_browsers(setting)
    for browser in browsers:
        if _starts(browser):
            return browser
    found = f"{', '.join(map(str, browsers))} did not start" if browsers else ""
    raise SetupError(f"{found or 'no Chrome or Chromium was found'}. {INSTALL_BROWSER}")


def _starts(browser: Path) -> bool:
    # On Windows, Chrome has no `--version` and would open a window.
    if sys.platform == "win32":
        return True
    try:
        asked = subprocess.run(
            [browser, "--version"], capture_output=True, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return asked.returncode == 0 and bool(re.search(rb"\d+\.\d+\.\d+", asked.stdout))


def swiftshader_driver(browser: Path | None) -> Path | None:
    """The manifest of the software Vulkan driver that comes with the browser."""
    homes = [browser.resolve().parent, *map(Path, _BROWSER_HOMES)] if browser else []
    return next((home / _SWIFTSHADER for home in homes if (home / _SWIFTSHADER).exists()), None)


def gpu_device_files() -> list[str]:
    """On Linux, no such file means no GPU."""
    patterns = ("dri/renderD*", "nvidia[0-9]*", "dxg")
    return sorted(str(path) for pattern in patterns for path in Path("/dev").glob(pattern))


def processor() -> str:
    models = re.findall(r"^model name\s*: (.*)", _text(Path("/proc/cpuinfo")), re.MULTILINE)
    return models[0] if models else platform.processor() or platform.machine()


def browser_identity(setting: str) -> list[str]:
    """Of every browser that might be taken, because which one starts is not known from files."""
    files = []
    for browser in installed_browsers(setting):
        # On macOS the program is a small launcher, and the bundle's list holds the version.
        files += [browser, browser.resolve().parent.parent / "Info.plist"]
        if swiftshader := swiftshader_driver(browser):
            files += [swiftshader.with_name(name) for name in _BROWSER_FILES]
    return list(map(_fingerprint, files))


def driver_identity() -> list[object]:
    if sys.platform == "win32":
        return [platform.platform(), processor(), _windows_display_drivers()]
    if sys.platform == "darwin":
        # Metal and the GPU's driver come with the system, and change only with its build.
        return [platform.platform(), platform.version(), _text(_MACOS_VERSION)]
    named = [os.environ.get(variable, "") for variable in _DRIVER_VARIABLES]
    manifests = [Path(name) for names in named for name in names.split(":") if name]
    for folder in _DRIVER_FOLDERS:
        manifests += sorted(Path(folder).expanduser().glob("vulkan/icd.d/*.json"))
    cards = sorted(Path("/sys/class/drm").glob("renderD*/device/device"))
    cards += sorted(Path("/proc/driver/nvidia").glob("gpus/*/information"))
    return [
        named,
        processor(),
        gpu_device_files(),
        _text(Path("/proc/driver/nvidia/version")),
        [_text(card).partition("\n")[0] for card in cards],
        [_driver_fingerprint(manifest) for manifest in manifests],
    ]


def _windows_display_drivers() -> list[object]:
    """Each display adapter has a numbered key, whose version an update of its driver changes."""
    winreg: Any = importlib.import_module("winreg")
    drivers: list[object] = []
    with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, _DISPLAY_ADAPTERS) as adapters:
        for index in range(winreg.QueryInfoKey(adapters)[0]):
            # Other keys beside them lack these values, or may not be read.
            with (
                suppress(OSError),
                winreg.OpenKey(adapters, winreg.EnumKey(adapters, index)) as key,
            ):
                drivers += [
                    winreg.QueryValueEx(key, name)[0] for name in ("DriverDesc", "DriverVersion")
                ]
    return drivers


def _driver_fingerprint(manifest: Path) -> list[str]:
    text = _text(manifest)
    libraries = re.findall(r'"library_path"\s*:\s*"(.*?)"', text)
    folders = [manifest.parent, *map(Path, _LIBRARY_FOLDERS)]
    return [text, *(_fingerprint(folder / name) for name in libraries for folder in folders)]


def _fingerprint(program: Path) -> str:
    """Size and head, where a binary keeps its build id: quick, and blind to a `touch`."""
    if not program.is_file():
        return ""
    with program.open("rb") as file:
        return f"{program.stat().st_size}:{hashlib.sha256(file.read(1 << 16)).hexdigest()}"


def _text(path: Path) -> str:
    return path.read_text(errors="replace") if path.is_file() else ""
