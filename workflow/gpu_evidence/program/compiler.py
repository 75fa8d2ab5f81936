"""Turns a `Plan` into a `Program`. What can be decided once, is, so that the players stay thin."""

from collections.abc import Sequence
from pathlib import Path

from .. import api as ge
from ..api.plan import UnwatchedControl
from ..errors import SetupError, unknown
from . import schema
from .access import Access, accesses
from .commands import submission, write
from .edits import without_times
from .leftovers import BetweenCases
from .objects import ObjectTable, expect_a
from .reads import read_step
from .resources import canvas_handle
from .timings import compare_step, make_fair, sample_step
from .webgpu import BUFFER_USAGES, DEFAULT_LIMITS, FEATURES


def compile_plan(
    plan: ge.Plan, experiment: str, scale: ge.Scale, root: Path, *, timed: bool = True
) -> schema.Program:
    """Messages name files from `root`. Without `timed`, each compared variant runs once."""
    if not isinstance(plan, ge.Plan) or not plan.cases:
        raise SetupError(f"{experiment}: `plan` must return a ge.Plan with cases")
    compiler = Compiler(root, scale, timed)
    table, cases, last_user = compiler.table, [], {}
    for case in plan.cases:
        if not isinstance(case, ge.Case):
            raise TypeError(f"a plan lists Case objects, not {type(case).__name__}")
        with table.blame(case):
            cases.append(compiler.case(case))
        used = table.used_by(cases[-1].steps)
        cases[-1].limits = _limits(table, used, case)
        last_user.update(dict.fromkeys(used, cases[-1]))
    # Strict has to know what such a case wrote.
    built_on = {name for case in cases for name in case.needs}
    for compiled in cases:
        compiled.watched |= compiled.name in built_on
    for handle in sorted(last_user):
        last_user[handle].release.append(handle)
    actions = {name: compiler.steps(steps) for name, steps in plan.actions.items()}
    assets = {name: table.block(array) for name, array in plan.assets.items()}
    program = schema.Program(
        experiment=experiment,
        scale=scale,
        cases=cases,
        objects=table.objects,
        shaders=table.shaders,
        actions=actions,
        assets=assets,
        data=bytes(table.data),
    )
    return program if timed else without_times(program)


class Compiler:
    def __init__(self, root: Path, scale: ge.Scale, timed: bool = True) -> None:
        self.table = ObjectTable(root)
        self._scale, self._timed = scale, timed
        self._between_cases = BetweenCases(self.table)
        self._scope = ""
        self._infinities: list[str] = []
        self._names: set[str] = set()
        """As `case/name`, since that is how a record keeps its readbacks."""

    def case(self, case: ge.Case) -> schema.Case:
        self._scope = ""
        self._claim(case.name)
        if strange := sorted(case.limits.keys() - DEFAULT_LIMITS.keys()):
            raise ValueError(unknown("limit", strange[0], DEFAULT_LIMITS))
        if isinstance(case.features, str):
            raise TypeError(f"`features` is a list, as in [{case.features!r}]")
        if strange := sorted(set(case.features) - set(FEATURES)):
            raise ValueError(unknown("feature", strange[0], FEATURES))
        self._scope, self._infinities = case.name, []
        compiled = schema.Case(
            name=case.name,
            steps=self._steps(case.steps, ()),
            control=bool(case.control),
            watched=not (case.control and isinstance(case, UnwatchedControl)),
            optional=bool(case.optional),
            features=list(case.features),
            infinities=self._infinities,
        )
        taken_over = self._between_cases.separate(case, compiled)
        earlier = [Access(memory, "may write") for memory in taken_over]
        self._separate_variants(case.steps, compiled.steps, earlier)
        return compiled

    def steps(self, steps: Sequence[ge.Step]) -> list[schema.Step]:
        """Steps outside any case, whose names are their own."""
        self._names.clear()
        self._infinities = []
        return self._steps(steps, ())

    def _steps(self, steps: Sequence[ge.Step], repeats: tuple[int, ...]) -> list[schema.Step]:
        compiled = []
        for step in steps:
            if not isinstance(step, ge.Step):
                raise TypeError(f"expected a step, not {type(step).__name__}")
            with self.table.blame(step):
                compiled.append(self._step(step, repeats))
            compiled[-1].place = self.table.place(step)
        return compiled

    def _step(self, step: ge.Step, repeats: tuple[int, ...]) -> schema.Step:
        if isinstance(step, ge.Command):
            return schema.Calls(submission(self.table, [step]))
        match step:
            case ge.Submit(commands):
                return schema.Calls(submission(self.table, commands))
            case ge.Write() | ge.WriteTexture():
                return schema.Calls(write(self.table, step))
            case ge.Read(name):
                return self._read(step, name, repeats)
            case ge.Repeat(count, steps):
                if count < 0 or count % 1:
                    raise ValueError(f"cannot repeat {count} times")
                return schema.Repeat(int(count), self._steps(steps, (*repeats, int(count))))
        if repeats:
            raise ValueError("this step cannot stand inside a Repeat")
        self._claim(step.name)
        match step:
            case ge.ExpectError(name, steps):
                return schema.ExpectError(name, self._steps(steps, ()))
            case ge.Screenshot(name, canvas):
                return schema.Screenshot(name, canvas_handle(self.table, canvas))
            case ge.Frames(name, commands, drop, keep, software_keep):
                if self._scale != "quick" or not software_keep:
                    software_keep = keep
                calls = submission(self.table, commands)
                return schema.Frames(name, calls, int(drop), int(keep), int(software_keep))
            case ge.Compare(_, variants):
                if not variants or not all(variant.reads for variant in variants.values()):
                    raise ValueError("every variant needs `reads`, so that its output is checked")
                return compare_step(self.table, step, self._scope, self._scale, self._read)
            case ge.Sample():
                return sample_step(self.table, step, self._scale, self._read)
        return schema.Recover(step.name)

    def _read(self, read: ge.Read, name: str, repeats: tuple[int, ...] = ()) -> schema.Read:
        expect_a(read, ge.Read)
        with self.table.blame(read):
            if read.infinities:
                self._infinities.append(name)
            return read_step(self.table, read, self._claim(name), repeats)

    def _separate_variants(
        self, steps: Sequence[ge.Step], compiled: list[schema.Step], earlier: list[Access]
    ) -> None:
        for step, time in zip(steps, compiled, strict=True):
            if isinstance(step, ge.Compare | ge.Sample) and isinstance(time, schema.Time):
                variants, for_verdicts = list(step.variants.values()), time.batched and self._timed
                with self.table.blame(step):
                    make_fair(self.table, time, variants, earlier, for_verdicts=for_verdicts)
            earlier = [] if isinstance(step, ge.Recover) else earlier + accesses(self.table, [step])

    def _claim(self, name: str) -> str:
        key = f"{self._scope}/{name}"
        if key in self._names or not name or not isinstance(name, str):
            raise ValueError(f"the name {name!r} is empty, not a string, or used twice")
        self._names.add(key)
        return name


def _limits(table: ObjectTable, used: set[str], case: ge.Case) -> dict[str, int]:
    """Those beyond WebGPU's defaults."""
    made = (table.objects[handle].calls[0] for handle in used)
    buffers = [call.args[0] for call in made if call.method == "createBuffer"]
    storage = [buffer for buffer in buffers if buffer["usage"] & BUFFER_USAGES["STORAGE"]]
    limits = {
        "maxBufferSize": max((buffer["size"] for buffer in buffers), default=0),
        "maxStorageBufferBindingSize": max((buffer["size"] for buffer in storage), default=0),
        **case.limits,
    }
    return {name: int(value) for name, value in limits.items() if value > DEFAULT_LIMITS[name]}
