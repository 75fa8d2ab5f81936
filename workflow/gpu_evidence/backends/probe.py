"""Prints the adapters that a backend can reach, for `doctor`."""

import sys

import msgspec

from ..errors import SetupError
from ..evidence.record import Adapter
from ..paths import LIBRARY
from ..pipeline.settings import Settings
from . import machine

_ASK_THE_PAGE = """async () => {
  const { identity, timestamps } = await (await import("./device.js")).Device.open([]);
  return [identity, timestamps];
}"""


def main(backend: str, encoded_settings: str) -> int:
    settings = msgspec.json.decode(encoded_settings, type=Settings)
    try:
        found = (_in_chrome if backend == "chrome" else _in_wgpu)(settings)
    except SetupError as error:
        print(f"MISSING: {error}")
        return 2
    for adapter, timestamps, version in found:
        kind = "software" if adapter.software else "hardware"
        print(f"{adapter.name} [{kind}], timestamps: {'yes' if timestamps else 'no'}, {version}")
    return 0


def _in_chrome(settings: Settings) -> list[tuple[Adapter, bool, str]]:
    from playwright.sync_api import Error

    from .browser.launch import launch
    from .browser.server import serving

    with serving(LIBRARY / "page") as address, launch(settings) as chrome:
        page = chrome.browser.new_page()
        page.goto(f"{address}/page.css")
        try:
            identity, timestamps = page.evaluate(_ASK_THE_PAGE)
        except Error as error:
            cause = error.message.splitlines()[0]
            raise SetupError(f"{cause} {machine.INSTALL_BROWSER}") from None
        adapter = msgspec.convert(identity, Adapter)
        chrome.confirm(adapter)
        return [(adapter, timestamps, f"Chrome {chrome.browser.version}")]


def _in_wgpu(settings: Settings) -> list[tuple[Adapter, bool, str]]:
    from .native.adapters import TIMESTAMPS, list_adapters

    if adapters := list_adapters(machine.find_browser(settings.browser)):
        return [(a.identity, a.has(TIMESTAMPS), f"driver {a.driver}") for a in adapters]
    raise SetupError("no adapter on Vulkan, Metal or Direct3D 12")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
