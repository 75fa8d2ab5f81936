"""Turns a `Plan` into the data that both players run. What can be decided once, is."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import to_builtins

from .. import api as ge
from ..errors import SetupError, unknown
from ..evidence.record import Timed, TimedVariant
from ..experiment.folder import ExperimentFolder
from ..timing.protocol import BATCHING, Pace, comparison_paces
from .commands import bound_by, compile_commands, is_pass, overwritten_by
from .objects import Json, ResourceTable
from .webgpu import BUFFER_USAGES, DEFAULT_LIMITS, FEATURES, ROW_ALIGNMENT, texel_layout

_MARKER = ge.Dispatch(
    ge.ComputePipeline(ge.Shader(str(Path(__file__).with_name("marker.wgsl")))), (), 1
)


class Compiler:
    def __init__(self, folder: ExperimentFolder, scale: ge.Scale) -> None:
        self.table = ResourceTable(folder)
        self.takes_times = False
        self._scale = scale
        self._names: set[str] = set()
        self._scope = ""

    def plan(self, plan: ge.Plan) -> Json:
        folder = self.table.folder
        if not isinstance(plan, ge.Plan) or not plan.cases:
            raise SetupError(
                f"{folder.name}/experiment.py: `plan` must return a ge.Plan with cases"
            )
        cases, last_use = [], {}
        for case in plan.cases:
            if not isinstance(case, ge.Case):
                raise TypeError(f"a plan lists Case objects, not {type(case).__name__}")
            self.table.used.clear()
            with self.table.blame(case):
                cases.append(self._case(case))
            last_use.update(dict.fromkeys(self.table.used, cases[-1]))
        for resource in sorted(last_use):
            last_use[resource]["release"].append(resource)
        actions = {name: self.steps(f"action {name}", s) for name, s in plan.actions.items()}
        return {
            "experiment": folder.name,
            "sources": folder.sources,
            "scale": self._scale,
            "batching": BATCHING,
            "cases": cases,
            "actions": actions,
            "assets": {name: self.table.block(array) for name, array in plan.assets.items()},
            "resources": self.table.descriptors,
        }

    def steps(self, scope: str, steps: Sequence[ge.Step]) -> list[Json]:
        self._scope = scope
        return self._steps(steps, ())

    def variant(self, variant: ge.Variant, prefix: str, marked: bool) -> Json:
        """With `marked`, the first and the last command are passes, which can take timestamps."""
        body = [*variant.reset, *(c for c in variant.work if not isinstance(c, ge.Write))]
        kinds = [not isinstance(part, ge.Write) for part in variant.work]
        if kinds != sorted(kinds):
            raise ValueError("a variant is one submission, so its writes must come first")
        if marked and not body:
            raise ValueError("writes have no GPU time: compare them with quantity='encode'")
        commands = {
            "setup": variant.setup,
            "open": [_MARKER] * (marked and not is_pass(body[0])),
            "body": body,
            "close": [_MARKER] * (marked and not is_pass(body[-1])),
        }
        return {
            **{part: compile_commands(self.table, listed) for part, listed in commands.items()},
            "writes": self._steps([w for w in variant.work if isinstance(w, ge.Write)], ()),
            "reads": [self._read(read, (), prefix) for read in variant.reads],
        }

    def _case(self, case: ge.Case) -> Json:
        self._scope = ""
        self._claim(case.name)
        for name in case.limits.keys() - DEFAULT_LIMITS.keys():
            raise ValueError(unknown("limit", name, DEFAULT_LIMITS))
        for name in set(case.features) - set(FEATURES):
            raise ValueError(unknown("feature", name, FEATURES))
        steps = self.steps(case.name, case.steps)
        used = (self.table.descriptors[name] for name in self.table.used)
        buffers = [resource for resource in used if resource["type"] == "buffer"]
        storage = [buffer for buffer in buffers if buffer["usage"] & BUFFER_USAGES["STORAGE"]]
        limits = {
            "maxBufferSize": max((buffer["size"] for buffer in buffers), default=0),
            "maxStorageBufferBindingSize": max((buffer["size"] for buffer in storage), default=0),
            **case.limits,
        }
        return {
            "name": case.name,
            "control": case.control,
            "optional": case.optional,
            "features": list(case.features),
            "limits": {name: int(v) for name, v in limits.items() if v > DEFAULT_LIMITS[name]},
            "steps": steps,
            "release": [],
        }

    def _steps(self, steps: Sequence[ge.Step], repeats: tuple[int, ...]) -> list[Json]:
        compiled = []
        for step in steps:
            if not isinstance(step, ge.Step):
                raise TypeError(f"expected a step, not {type(step).__name__}")
            with self.table.blame(step):
                compiled.append({**self._step(step, repeats), "place": self.table.place(step)})
        return compiled

    def _step(self, step: ge.Step, repeats: tuple[int, ...]) -> Json:
        table = self.table
        if isinstance(step, ge.Command):
            return {"type": "submit", "commands": compile_commands(table, [step])}
        match step:
            case ge.Submit(commands):
                return {"type": "submit", "commands": compile_commands(table, commands)}
            case ge.Write(buffer, data, offset, chunk):
                block = table.upload(data)
                where = {"buffer": table.id_of(buffer, ge.Buffer), "offset": int(offset)}
                return {"type": "write", **where, "data": block, "chunk": chunk or block["size"]}
            case ge.Read():
                return self._read(step, repeats)
            case ge.Repeat(count, steps):
                inner = self._steps(steps, (*repeats, int(count)))
                return {"type": "repeat", "count": int(count), "steps": inner}
        if repeats:
            raise ValueError("this step cannot stand inside a Repeat")
        self.takes_times |= isinstance(step, ge.Compare | ge.Sample | ge.Frames)
        return {"name": self._claim(step.name), **self._named_step(step)}

    def _named_step(self, step: ge.Step) -> Json:
        match step:
            case ge.ExpectError(_, steps):
                return {"type": "expect_error", "steps": self._steps(steps, ())}
            case ge.Screenshot(_, canvas):
                return {"type": "screenshot", "canvas": self.table.id_of(canvas, ge.Canvas)}
            case ge.Frames(_, commands, drop, keep, software_keep):
                return {
                    "type": "frames",
                    "commands": compile_commands(self.table, commands),
                    "drop": drop,
                    "keep": keep,
                    "software_keep": (software_keep or keep) if self._scale == "quick" else keep,
                }
            case ge.Compare():
                return self._compare(step)
            case ge.Sample():
                return self._sample(step)
        return {"type": "recover"}

    def _compare(self, step: ge.Compare) -> Json:
        if not step.variants or not all(variant.reads for variant in step.variants.values()):
            raise ValueError("every variant needs `reads`, so that its timed output is checked")
        self._refuse_leftovers(step)
        if step.quantity not in ("gpu", "encode"):
            raise ValueError(unknown("quantity", step.quantity, ("gpu", "encode")))
        pace, brisk, warmups = comparison_paces(len(step.variants), step.rounds, step.margin)
        timed = Timed(_declared(step), step.quantity, step.margin, warmups)
        on_gpu = step.quantity == "gpu"
        variants = [self.variant(v, f"{step.name}/{k}/", on_gpu) for k, v in step.variants.items()]
        return self._time(timed, variants, pace, brisk, stamps=2 * on_gpu)

    def _refuse_leftovers(self, step: ge.Compare) -> None:
        """A variant that does nothing must not pass on its rival's output."""
        readers = Counter(s for v in step.variants.values() for s in {r.source for r in v.reads})
        for name, variant in step.variants.items():
            for read in variant.reads:
                if readers[read.source] > 1 and not _starts_afresh(variant, read.source):
                    raise ValueError(
                        f"{name} could pass on what another variant left in {read.name!r}: "
                        "clear it in `setup`"
                    )

    def _sample(self, step: ge.Sample) -> Json:
        names = list(step.variants)
        for name in {*step.order, *(step.software_order or ())} - set(names):
            raise ValueError(unknown("variant", name, names))
        passes = {sum(map(is_pass, (*v.reset, *v.work))) for v in step.variants.values()}
        if len(passes) != 1 or not step.order:
            raise ValueError("needs an order, and variants with the same number of passes")
        variants = [self.variant(v, f"{step.name}/{k}/", False) for k, v in step.variants.items()]
        pace = Pace([names.index(name) for name in step.order])
        brisk = Pace([names.index(name) for name in step.software_order or step.order])
        return self._time(Timed(_declared(step)), variants, pace, brisk, 2 * passes.pop())

    def _time(
        self, timed: Timed, variants: list[Json], pace: Pace, brisk: Pace, stamps: int
    ) -> Json:
        return {
            "type": "time",
            "timed": to_builtins(timed),
            "variants": variants,
            "pace": to_builtins(pace),
            "software_pace": to_builtins(brisk if self._scale == "quick" else pace),
            "stamps": stamps,
        }

    def _read(self, read: ge.Read, repeats: tuple[int, ...], prefix: str = "") -> Json:
        source = self.table.id_of(read.source, ge.Buffer, ge.Texture, ge.Canvas)
        if isinstance(read.source, ge.Buffer):
            dtype = np.dtype(read.dtype)
            rest = (read.source.size - read.offset) // dtype.itemsize
            shape = np.atleast_1d(rest if read.shape is None else read.shape).tolist()
            size = math.prod(shape) * dtype.itemsize
            if dtype.kind not in "iuf" or not 0 < size <= read.source.size - read.offset:
                raise ValueError(f"cannot read {shape} of {dtype} from {read.source.size} bytes")
            layout = {"offset": int(read.offset), "rows": 1, "row": size, "pitch": size + -size % 4}
        else:
            name, channels = texel_layout(getattr(read.source, "format", "rgba8unorm"))
            dtype, shape = np.dtype(name), [read.source.height, read.source.width, channels]
            row = read.source.width * channels * dtype.itemsize
            layout = {"rows": shape[0], "row": row, "pitch": row + -row % ROW_ALIGNMENT}
        return {
            "type": "read",
            "name": self._claim(prefix + read.name),
            "source": source,
            "dtype": dtype.name,
            "shape": [*repeats, *shape],
            "expect": None if read.expect is None else self.table.block(read.expect),
            "display": read.display,
            **layout,
        }

    def _claim(self, name: str) -> str:
        key = f"{self._scope}/{name}"
        if key in self._names or not name:
            raise ValueError(f"the name {name!r} is empty or used twice")
        self._names.add(key)
        return name


def _starts_afresh(variant: ge.Variant, output: object) -> bool:
    prepared = (bound_by(command) for command in (*variant.setup, *variant.reset))
    overwritten = (overwritten_by(part) for part in (*variant.setup, *variant.reset, *variant.work))
    return any(output in resources for resources in (*prepared, *overwritten))


def _declared(step: ge.Compare | ge.Sample) -> list[TimedVariant]:
    return [
        TimedVariant(name, v.items and int(v.items), v.bytes and int(v.bytes), bool(v.reset))
        for name, v in step.variants.items()
    ]
