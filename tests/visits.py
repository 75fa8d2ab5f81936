"""Walks through small pages that exist only in memory."""

from pathlib import Path

import gpu_evidence.api as ge
from gpu_evidence.backends.browser.existing import visit
from gpu_evidence.evidence.record import Record

DEVICE = "const device = await (await navigator.gpu.requestAdapter()).requestDevice();"
WORK = """{
  const encoder = device.createCommandEncoder();
  encoder.beginComputePass().end();
  device.queue.submit([encoder.finish()]);
}"""
WORKING = DEVICE + WORK
DONE = ge.WaitUntil("window.done")


def walk(browser, script, steps=(DONE,), *, body="", files=None, patience=20, **options):
    files = {"index.html": f"{body}<script type=module src=main.js></script>", **(files or {})}
    site = {name: text.encode() for name, text in {"main.js": script, **files}.items()}
    walkthrough = ge.Walkthrough(folder="site", steps=steps, patience=patience, **options)
    return visit(browser, site, walkthrough, lambda file: Path(file).name)


def errors(seen):
    return "\n".join(map(str, seen.case.errors))


def run_of(seen):
    assert not seen.case.errors
    facts = {"experiment": "x", "sources": "", "scale": "quick", "backend": "chrome"}
    record = Record(**facts, adapter=seen.adapters[0], cases=[seen.case])
    return ge.Run(record, {f"page/{name}": data for name, data in seen.captures.items()})
