"""Finding a browser and telling drivers apart. Windows and macOS are stood in for."""

import os
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

import gpu_evidence.api as ge
from gpu_evidence.backends import machine
from gpu_evidence.backends.browser import launch
from gpu_evidence.backends.native import adapters
from gpu_evidence.evidence.record import Adapter
from support import cli, expect


def test_a_stub_that_asks_for_a_snap_is_passed_over(tmp_path):
    real = machine.working_browser()
    stub = tmp_path / "chromium-headless-shell"
    stub.write_text("#!/bin/sh\necho 'Please install the snap' >&2\nexit 1\n")
    stub.chmod(0o755)
    (tmp_path / "chromium").write_text(f'#!/bin/sh\nexec "{real}" "$@"\n')
    (tmp_path / "chromium").chmod(0o755)
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", machine.BROWSER_VARIABLE: ""}
    expect(cli(tmp_path, "doctor", env=path), 0, f"browser: {tmp_path}/chromium\n", "chrome: ")


def test_a_driver_update_on_windows_changes_the_identity(monkeypatch):
    keys = {"0000": {"DriverDesc": "A GPU", "DriverVersion": "1.0"}, "Properties": None}

    def open_key(parent, name):
        if parent is keys and keys[name] is None:
            raise PermissionError
        return nullcontext(keys[name] if parent is keys else keys)

    registry = SimpleNamespace(
        HKEY_LOCAL_MACHINE=object(),
        OpenKey=open_key,
        QueryInfoKey=lambda key: (len(key), 0, 0),
        EnumKey=lambda key, index: list(key)[index],
        QueryValueEx=lambda key, name: (key[name], 1),
    )
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setattr(machine, "sys", SimpleNamespace(platform="win32"))
    before = machine.driver_identity()
    assert machine.driver_identity() == before
    keys["0000"]["DriverVersion"] = "1.1"
    assert machine.driver_identity() != before


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_swiftshader_in_place_of_a_gpu_is_an_error_on_every_system(monkeypatch, browser, platform):
    gpus = [SimpleNamespace(identity=Adapter("A GPU", software=False))]
    monkeypatch.setattr(launch, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(adapters, "list_adapters", lambda program: gpus)
    chrome = launch.Chrome(
        browser, "auto", launch._wants_hardware("auto", machine.working_browser()), []
    )
    with pytest.raises(ge.SetupError, match="has a GPU, but Chrome took SwiftShader"):
        chrome.confirm(Adapter("SwiftShader", software=True))
    gpus.clear()
    assert not launch._wants_hardware("auto", machine.working_browser())
