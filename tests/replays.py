"""Records a page that exists only in memory, plays it again in this process, and judges that."""

from pathlib import Path

import gpu_evidence.api as ge
from gpu_evidence.backends.assignment import Assignment, Visited
from gpu_evidence.backends.browser.existing import visit
from gpu_evidence.backends.native import backend as native
from gpu_evidence.backends.replay import replay
from gpu_evidence.backends.strict import backend as strict
from gpu_evidence.evidence.record import Record
from gpu_evidence.evidence.summary import Summary
from gpu_evidence.experiment.loader import LoadedExperiment
from gpu_evidence.judge.summarise import judge_run
from gpu_evidence.pipeline.settings import Settings

BACKENDS = {"wgpu": native, "strict": strict}


def recorded(browser, script, steps, *, body="", files=None, **options):
    files = {"index.html": f"{body}<script type=module src=main.js></script>", **(files or {})}
    site = {name: text.encode() for name, text in {"main.js": script, **files}.items()}
    walkthrough = ge.Walkthrough(folder="site", steps=steps, patience=20, **options)
    seen = visit(browser, site, walkthrough, lambda file: Path(file).name, record=True)
    assert not seen.case.errors
    facts = {"experiment": "x", "sources": "", "scale": "quick", "backend": "chrome"}
    recording = seen.recorded.recording
    record = Record(**facts, adapter=seen.adapters[0], cases=[seen.case], recording=recording)
    arrays = {f"page/{name}": data for name, data in seen.captures.items()}
    return Visited(record, arrays, seen.recorded.packed)


def replayed(visited, backend="wgpu"):
    assignment = Assignment(backend, Settings(adapter="software"), visited=visited)
    return ge.Run(*replay(BACKENDS[backend].measure, assignment, lambda case: None))


def judged(run, **definition):
    experiment = LoadedExperiment("x", ge.Experiment(**definition))
    base = Summary(experiment="x", verdict="pass", sources="", scale="quick")
    run = ge.Run(run.record, run.arrays)
    return judge_run(experiment, ge.Reference({}, "quick"), base, run).summary


def said(summary):
    return "\n".join(map(str, summary.remarks))
