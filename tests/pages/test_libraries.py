"""Pages on libraries from npm. Each experiment is in `libraries/`."""

import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

import gpu_evidence.api as ge
from support import cli, expect, failed_checks, read, run_folder, run_here

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")]

MOST_LINES = 15
PACKAGES = {
    "cubes": {"three@0.188.0": ["three.core.js", "three.nodes.js", "three.webgpu.js"]},
    "matmul": {
        "@tensorflow/tfjs-core@4.22.0": ["tf-core.min.js"],
        "@tensorflow/tfjs-backend-webgpu@4.22.0": ["tf-backend-webgpu.min.js"],
    },
}


def install(name, home):
    folder = shutil.copytree(Path(__file__).with_name("libraries") / name, home / name)
    assert sum(len(file.read_text().splitlines()) for file in folder.glob("*.py")) <= MOST_LINES
    for package, wanted in PACKAGES[name].items():
        command = ["npm", "pack", "--silent", package]
        packed = subprocess.run(command, cwd=home, capture_output=True, text=True, check=True)
        destination = folder / "site" / package.rpartition("@")[0].rpartition("/")[2]
        with tarfile.open(home / packed.stdout.strip()) as archive:
            for member in archive:
                if Path(member.name).name in wanted:
                    file = destination / member.name.removeprefix("package/")
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(archive.extractfile(member).read())
    return folder


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_three_js_scene_is_timed_and_baselined(tmp_path):
    folder = install("cubes", tmp_path)

    def summary_after_a_run(code):
        output = expect(run_here(tmp_path, backends="chrome"), code)
        return output, read(run_folder(tmp_path, "chrome", "cubes") / "summary.json")

    _, summary = summary_after_a_run(0)
    (timing,) = summary["timings"]
    assert "instanced takes" in timing["sentence"]
    assert 0 < timing["low"] <= timing["ratio"] <= timing["high"]
    assert "no baseline" in [remark["kind"] for remark in summary["remarks"]]

    expect(cli(tmp_path, "accept", "cubes", "--target", "chrome-swiftshader"), 0, "canvas: new")
    output, summary = summary_after_a_run(0)
    assert "measure" not in output
    assert summary["timings"] == [timing]
    assert not summary.get("remarks")
    assert "canvas matches its baseline" in [check["name"] for check in summary["checks"]]

    edit(folder / "site/index.html", "paint, COUNT)", "paint, COUNT / 2)")
    _, summary = summary_after_a_run(1)
    assert set(failed_checks(summary)) == {
        "frame/instanced/canvas matches its baseline",
        "frame/instanced/canvas agrees with plain",
    }
    assert summary["timings"][0]["reason"] == "checks failed"


def test_a_tensorflow_js_product_is_checked_from_its_buffer(tmp_path):
    folder = install("matmul", tmp_path)
    summary = ge.check(folder, backend="chrome", adapter="software")
    assert summary, summary
    edit(folder / "site/matmul.js", "product().data", "product(inWorker).data")
    failed = repr(ge.check(folder, backend="chrome", adapter="software"))
    assert "FAIL worker" in failed
    assert "FAIL window" not in failed
