"""The browser and the drivers, as their files show them."""

import hashlib
import os
import platform
import re
import shutil
import sys
from pathlib import Path

from ..errors import SetupError

BROWSER_VARIABLE = "GPU_EVIDENCE_BROWSER"
INSTALL_BROWSER = (
    "Install one with `python -m playwright install --with-deps chromium` or, on Debian, "
    "`sudo apt-get install chromium-headless-shell`, or name yours in the setting `browser`."
)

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
_LIBRARY_FOLDERS = (f"/usr/lib/{platform.machine()}-linux-gnu", "/usr/lib64", "/usr/lib")


def find_browser(setting: str = "") -> Path | None:
    if named := setting or os.environ.get(BROWSER_VARIABLE):
        if found := shutil.which(named):
            return Path(found).absolute()
        raise SetupError(f"the browser {named!r} is not an executable file")
    for command in _COMMANDS:
        if found := shutil.which(command):
            return Path(found)
    custom = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    caches = [Path.home() / cache / "ms-playwright" for cache in _PLAYWRIGHT_CACHES]
    for cache in [Path(custom)] if custom else caches:
        for pattern in _PLAYWRIGHT_BUILDS:
            if builds := sorted(cache.glob(pattern)):
                return builds[-1]
    return None


def require_browser(setting: str = "") -> Path:
    if browser := find_browser(setting):
        return browser
    raise SetupError(f"no Chrome or Chromium was found. {INSTALL_BROWSER}")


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


def browser_identity(browser: Path | None) -> list[str]:
    swiftshader = swiftshader_driver(browser)
    programs = [swiftshader.with_name(name) for name in _BROWSER_FILES] if swiftshader else []
    return [_fingerprint(path) for path in (browser, *programs) if path]


def driver_identity() -> list[object]:
    if sys.platform != "linux":
        return [platform.platform(), processor()]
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
