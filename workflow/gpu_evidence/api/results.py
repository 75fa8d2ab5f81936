"""What a judge is given: the saved reference and the saved run."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import unknown
from ..evidence.record import CaseRecord, Record, Scale
from ..timing.comparison import Comparison
from ..timing.samples import Samples, probes_name
from .resources import Array


class MissingResult(KeyError):
    """A judge asked for something that was not saved."""

    def __str__(self) -> str:
        return str(self.args[0])


class Reference(Mapping[str, Array]):
    """The arrays that the experiment's `reference` function returned, as a read-only mapping.

    `reference.scale` is the `Scale` that they were computed for.
    """

    def __init__(self, arrays: Mapping[str, Array], scale: Scale) -> None:
        self._arrays = arrays
        self.scale = scale

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            raise MissingResult(unknown("reference array", name, self._arrays))
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


class CaseResult:
    """One case of a run. `case[name]` is a readback, and `name in case` says whether it was saved.

    `case.events[name]` is what an `ExpectError` or a `Recover` left. `case.errors` lists WebGPU's
    errors, and `case.supported` is false if the adapter lacks a feature or a limit for the case.
    """

    def __init__(self, run: "Run", saved: CaseRecord) -> None:
        self._run, self._saved = run, saved
        self.name = saved.name
        self.supported = not saved.unsupported
        self.errors = saved.errors
        self.events = saved.events

    def __contains__(self, name: str) -> bool:
        return f"{self.name}/{name}" in self._run.arrays

    def __getitem__(self, name: str) -> Array:
        key, prefix = f"{self.name}/{name}", f"{self.name}/"
        if name not in self:
            saved = (k.removeprefix(prefix) for k in self._run.arrays if k.startswith(prefix))
            raise MissingResult(f"case {self.name!r}: {unknown('readback', name, saved)}")
        self._run.consulted.add(key)
        self._run.cases_read.append(self.name)
        return self._run.arrays[key]

    def text(self, name: str) -> str:
        """A walkthrough's capture, read as UTF-8 text."""
        return self[name].tobytes().decode("utf-8-sig")

    def json(self, name: str) -> Any:
        """A walkthrough's capture, read as JSON. A call's typed arrays become NumPy arrays."""
        return json.loads(
            self.text(name),
            object_hook=lambda item: self[item["$capture"]] if "$capture" in item else item,
        )

    def samples(self, name: str) -> Samples:
        """The raw samples of a `Sample` or `Compare` step."""
        table = self[name]
        return Samples(table, self._saved.timed[name], self._run.record.timestamp_period_ns)

    def comparison(self, name: str) -> Comparison:
        """The result of a `Compare` step. Its verdicts are published without being yielded."""
        title = name if name == self.name else f"{self.name}/{name}"
        probes = self._run.arrays.get(f"{self.name}/{probes_name(name)}")
        samples, timed = self.samples(name), self._saved.timed[name]
        return Comparison(title, samples, timed, self._run.software, probes)


class Run:
    """What one backend measured: `run[case]` is that case's `CaseResult`.

    `run.backend` is the name of the backend, such as "chrome" or "wgpu"; on strict it is "wgpu".
    `run.software` is true on a software adapter, `run.canvas_format` is the format that a `Canvas`
    had, and `run.record` has the fields of `record.json`. A walkthrough has one case, "page".
    """

    def __init__(self, record: Record, arrays: Mapping[str, Array]) -> None:
        self.record, self.arrays = record, arrays
        self.backend = record.made_by.plays_in or record.backend
        self.software = record.adapter.software
        self.canvas_format = record.canvas_format
        self.consulted: set[str] = set()
        self.cases_read: list[str] = []
        """The case of each readback that the judge has taken, in order."""
        self._cases = {case.name: case for case in record.cases}

    def __getitem__(self, name: str) -> CaseResult:
        if name not in self._cases:
            raise MissingResult(unknown("case", name, self._cases))
        return CaseResult(self, self._cases[name])
