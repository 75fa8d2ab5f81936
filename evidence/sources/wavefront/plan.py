"""Four conditions, each checked and timed; then the faults and a recovery, on the same buffers."""

import numpy as np

import gpu_evidence.api as ge

from . import scene
from .controls import BUGS
from .scene import CONDITIONS, COUNTERS, GUARDS, MODES, RAYS, SENTINEL, WIDTH, WORKGROUP

SHADER = ge.Shader(["../shared/mirrors.wgsl", "wavefront.wgsl"])
STATE_BYTES = 48


def plan(reference: ge.Reference) -> ge.Plan:
    program = _Program(reference)
    faults = [
        bug.case([*program.run(CONDITIONS[0], "queue", **bug.options), *program.reads("")])
        for bug in BUGS
    ]
    recovery = ge.Case("recovery", [*program.run(CONDITIONS[0], "queue"), *program.reads("")])
    return ge.Plan([*map(program.timed_condition, CONDITIONS), *faults, recovery])


class _Program:
    def __init__(self, reference: ge.Reference) -> None:
        self._reference = reference
        self._parameters = ge.Buffer(16, "UNIFORM | COPY_DST")
        self._order = ge.Buffer(4 * RAYS)
        self._materials = ge.Buffer(16 * RAYS)
        self._queue = ge.Buffer(4 * (RAYS + GUARDS))
        self._counters = ge.Buffer(32)
        self._results = ge.Buffer(16 * (RAYS + GUARDS))
        states = ge.Buffer(STATE_BYTES * RAYS)
        inputs = [self._parameters, self._order, self._materials]
        bindings = dict(enumerate([*inputs, states, self._queue, self._counters, self._results]))
        layout: dict[int, ge.BufferBinding] = dict.fromkeys(bindings, "storage")
        layout |= {0: "uniform", 1: "read-only-storage", 2: "read-only-storage"}
        self._stages = {
            mode: [
                ge.Dispatch(
                    ge.ComputePipeline(
                        SHADER, entry, constants={"use_queue": mode == "queue"}, layout=layout
                    ),
                    bindings,
                    -(-RAYS // WORKGROUP),
                )
                for entry in ("first_stage", "second_stage")
            ]
            for mode in MODES
        }
        empty_queue = ge.Buffer(np.full(RAYS + GUARDS, SENTINEL, np.uint32))
        self._resets: list[ge.Command] = [
            ge.Copy(empty_queue, self._queue),
            ge.Clear(self._counters),
            ge.Clear(self._results),
        ]

    def run(
        self, condition: str, mode: str, capacity: int = RAYS, first_count: int = 0, switch: int = 0
    ) -> list[ge.Step]:
        order, layout = condition.split("/")
        parameters = {"rays": RAYS, "capacity": capacity, "permuted": layout == "permuted"}
        threads = scene.thread_order(order, self._reference["survivors"])
        return [
            ge.Write(
                self._parameters, ge.pack(SHADER, "Parameters", parameters | {"fault": switch})
            ),
            ge.Write(self._order, threads.astype(np.uint32)),
            ge.Write(self._materials, scene.material_table(layout).astype(np.float32)),
            ge.Submit(self._resets),
            ge.Write(self._counters, np.array([first_count], np.uint32)),
            ge.Submit(self._stages[mode]),
        ]

    def reads(self, prefix: str, shown: bool = False) -> list[ge.Read]:
        expected = np.pad(self._reference["results"], ((0, GUARDS), (0, 0))).astype(np.float32)
        reads = [
            ge.Read(f"{prefix}results", self._results, "float32", expected.shape, expect=expected),
            ge.Read(f"{prefix}queue", self._queue, "uint32"),
            ge.Read(f"{prefix}counters", self._counters, "uint32", len(COUNTERS)),
        ]
        if shown:
            image = expected[: WIDTH * WIDTH].reshape(WIDTH, WIDTH, 4)
            reads.append(
                ge.Read("image", self._results, shape=image.shape, expect=image, display="linear")
            )
        return reads

    def timed_condition(self, condition: str) -> ge.Case:
        steps: list[ge.Step] = []
        for mode in MODES:
            shown = (condition, mode) == (CONDITIONS[0], "queue")
            steps += [*self.run(condition, mode), *self.reads(f"{mode}/", shown)]
        single = {mode: ge.Variant(self._stages[mode], reset=self._resets) for mode in MODES}
        # Stage 1 rewrites every result, so only the counters need a reset between repeats.
        batched = {
            mode: ge.Variant(
                self._stages[mode],
                setup=self._resets,
                reset=[ge.Clear(self._counters)],
                reads=self.reads(""),
                items=RAYS,
            )
            for mode in MODES
        }
        steps += [
            ge.Sample("protocol", single, scene.WARMUP + scene.MEASURED),
            *self.reads("last/"),
        ]
        return ge.Case(condition, [*steps, ge.Compare("batched", batched)])
