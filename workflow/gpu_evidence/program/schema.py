"""A program: WebGPU's own calls as data, and a few steps of ours around them.

Arguments are JSON in WebGPU's spelling. `{"$object": handle}` stands for an object, and
`{"$bytes": [offset, size]}` for part of the program's data. `page/player/` reads the same JSON.
"""

import hashlib
from functools import cached_property
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from ..evidence.record import Scale, Timed
from ..timing.protocol import BATCHING, PROBE_ORDER, Pace

Json = dict[str, Any]

# Handles that a player provides. `PAGE` hands out canvases through `getContext(label, size)`.
DEVICE, QUEUE, PAGE, CANVAS_FORMAT = "@device", "@queue", "@page", "@canvasFormat"
ENCODER, PASS = "@encoder", "@pass"
"""The command encoder and the pass that a compiled plan has open."""
MOVED = "@moved"
"""The new buffer or texture that a move makes and fills."""
STAGING = "@staging"
"""The buffer that a `Read`'s calls make and fill."""

Method = Literal[
    "createBuffer", "createTexture", "createView", "createSampler", "createQuerySet",
    "createShaderModule", "createComputePipeline", "createRenderPipeline",
    "createBindGroupLayout", "createPipelineLayout", "getBindGroupLayout", "createBindGroup",
    "createCommandEncoder", "createRenderBundleEncoder", "finish", "submit", "destroy",
    "writeBuffer", "writeTexture", "unmap",
    "clearBuffer", "copyBufferToBuffer", "copyBufferToTexture", "copyTextureToBuffer",
    "copyTextureToTexture", "resolveQuerySet",
    "beginComputePass", "beginRenderPass", "end", "setPipeline", "setBindGroup",
    "dispatchWorkgroups", "dispatchWorkgroupsIndirect",
    "setVertexBuffer", "setIndexBuffer", "draw", "drawIndexed", "drawIndirect",
    "drawIndexedIndirect", "executeBundles", "beginOcclusionQuery", "endOcclusionQuery",
    "setViewport", "setScissorRect", "setBlendConstant", "setStencilReference",
    "pushDebugGroup", "popDebugGroup", "insertDebugMarker",
    "getContext", "configure", "getCurrentTexture",
    # Stands for `getMappedRange` and what a page then writes into it: (bytes, offset).
    "writeMappedRange",
]  # fmt: skip


class Call(Struct, omit_defaults=True):
    """`result = on.method(*args)`, where `on` and `result` are handles.

    It is made `count` times, and after each the numbers among `args` grow by their `strides`.
    """

    on: str
    method: Method
    args: list[Any] = field(default_factory=list)
    result: str = ""
    count: int = 1
    strides: list[int] = field(default_factory=list)


class Creation(Struct, omit_defaults=True):
    """The calls that make an object when its handle is first used.

    So any case can be played alone, and again on a new device. A recording has no need of these.
    """

    calls: list[Call]
    lasting: bool = True
    """False for what comes from a canvas, which has a new texture in every frame."""


class Block(Struct):
    """An array in the program's data, for the page to show."""

    offset: int
    size: int
    dtype: str
    shape: list[int]


class ShaderFile(Struct, omit_defaults=True):
    """The next `lines` of a shader's text stand in the file `name`, from its `first_line` on."""

    name: str
    lines: int
    first_line: int = 1


class _Step(Struct, kw_only=True, tag=True, omit_defaults=True):
    place: str = ""
    """The `file:line` that an error in this step is reported at."""


class Calls(_Step):
    calls: list[Call]
    drops: list[str] = field(default_factory=list)
    """In a recording, the objects that no later step names."""


class Read(_Step):
    """`calls` copy from `source` to `STAGING`: `rows` rows of `row` bytes, `pitch` bytes apart."""

    name: str
    source: str
    calls: list[Call]
    dtype: str
    shape: list[int]
    rows: int
    row: int
    pitch: int
    expect: Block | None = None
    display: str | None = None
    bgra: bool = False
    """In a recording: red and blue change places once they are read."""


class Repeat(_Step):
    count: int
    steps: list["Step"]


class ExpectError(_Step):
    name: str
    steps: list["Step"]


class Recover(_Step):
    name: str


class Screenshot(_Step):
    name: str
    canvas: str


class Frames(_Step):
    name: str
    calls: list[Call]
    drop: int
    keep: int
    software_keep: int


class Variant(Struct):
    """A batch is `writes` repeated, then `before`, `body` repeated, and `after`, which submits.

    `renew` and `setup` come before each batch. `restore` comes before the last one, and `reads`
    after that.
    """

    setup: list[Call]
    writes: list[Call]
    before: list[Call]
    body: list[Call]
    after: list[Call]
    reads: list[Read]
    restore: list[Call] = field(default_factory=list)
    renew: list[Call] = field(default_factory=list)
    probe: "Probe | None" = None


class Probe(Struct, tag=True):
    """Times a variant on what its first repeat saw, and on what its last one left."""

    carried: str
    """Names the buffers, for a message."""
    keep_fresh: list[Call]
    keep_used: list[Call]
    fresh: Variant
    used: Variant
    spares: list[str]
    most_repeats: int


class Time(_Step):
    """Samples of the variants, each with `stamps` timestamps.

    If `batched`, the repeats are calibrated and one pair of timestamps encloses the whole batch.
    Otherwise the work runs once in a sample, and every pass has a pair.
    """

    name: str
    timed: Timed
    variants: list[Variant]
    pace: Pace
    software_pace: Pace
    stamps: int
    batched: bool
    save: list[Call] = field(default_factory=list)
    """Comes first, and keeps what the variants' `restore` and `renew` bring back."""
    most_repeats: int = 1
    twin: Variant | None = None
    """The A/A control, if it is not simply the first variant."""
    twin_filling: list[Call] = field(default_factory=list)
    moves: dict[str, list[Call]] = field(default_factory=dict)
    """By handle, the calls that make `MOVED`, which then takes that object's place."""
    holders: list[str] = field(default_factory=list)
    """The objects that have to be made again after a move."""


Step = Calls | Read | Repeat | ExpectError | Recover | Screenshot | Frames | Time


class Case(Struct, kw_only=True):
    name: str
    steps: list[Step]
    control: bool = False
    watched: bool = True
    """Whether strict checks its dispatches. Compiling their checked form is slow."""
    optional: bool = False
    features: list[str] = field(default_factory=list)
    limits: dict[str, int] = field(default_factory=dict)
    needs: list[str] = field(default_factory=list)
    """The earlier cases whose results it uses."""
    renews: list[str] = field(default_factory=list)
    """Objects that are dropped before it, so that it finds them as they were declared."""
    apart_from: list[str] = field(default_factory=list)
    """The earlier cases whose results it would have met otherwise."""
    infinities: list[str] = field(default_factory=list)
    """The readbacks in which infinities are meant."""
    release: list[str] = field(default_factory=list)
    """Objects that no later case uses."""


class Program(Struct, kw_only=True, dict=True):
    experiment: str
    sources: str = ""
    scale: Scale
    cases: list[Case]
    objects: dict[str, Creation] = field(default_factory=dict)
    shaders: dict[str, list[ShaderFile]] = field(default_factory=dict)
    """By the handle of a shader module."""
    data: bytes = b""
    actions: dict[str, list[Step]] = field(default_factory=dict)
    assets: dict[str, Block] = field(default_factory=dict)
    batching: Json = field(default_factory=lambda: BATCHING | {"probe_order": PROBE_ORDER})

    @property
    def timed_cases(self) -> set[str]:
        return {
            case.name
            for case in self.cases
            if any(isinstance(step, Time | Frames) for step in all_steps(case.steps))
        }

    @cached_property
    def has_dynamic_offsets(self) -> bool:
        calls = (call for creation in self.objects.values() for call in creation.calls)
        layouts = (call.args[0] for call in calls if call.method == "createBindGroupLayout")
        entries = (entry for layout in layouts for entry in layout["entries"])
        return any(entry.get("buffer", {}).get("hasDynamicOffset") for entry in entries)

    @cached_property
    def digest(self) -> str:
        """A hash of what the cases ask of the GPU: calls, shaders and input bytes.

        Line numbers, and what is there only for the page, do not count.
        """
        used = {handle: self.objects[handle] for case in self.cases for handle in case.release}
        asked = self._essence(msgspec.to_builtins([self.cases, used]))
        return hashlib.sha256(msgspec.json.encode(asked, order="sorted")).hexdigest()

    def _essence(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self._essence(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "$bytes" in value:
            offset, size = value["$bytes"]
            return hashlib.sha256(memoryview(self.data)[offset : offset + size]).hexdigest()
        shown_only = ("place", "expect", "display", "carried") if "type" in value else ()
        return {key: self._essence(item) for key, item in value.items() if key not in shown_only}


def ref(handle: str) -> Json:
    return {"$object": handle}


def all_steps(steps: list[Step]) -> list[Step]:
    """The steps, and those inside them."""
    found: list[Step] = []
    for step in steps:
        found.append(step)
        if isinstance(step, Repeat | ExpectError):
            found += all_steps(step.steps)
        elif isinstance(step, Time):
            found += [read for variant in step.variants for read in variant.reads]
    return found


def locate(files: list[ShaderFile], line: int) -> str:
    """`file:line` of a line of a shader's joined text."""
    for file in files:
        if line <= file.lines:
            return f"{file.name}:{file.first_line + line - 1}"
        line -= file.lines
    return ""
