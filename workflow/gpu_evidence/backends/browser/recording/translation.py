"""Turns one realm's tape into steps, in the plain forms of the calls that every player takes.

Nothing is mapped: what the page wrote into a mapping is a `writeBuffer`, and what it read is a
`Read`. No times are taken, so timestamps are zero.
"""

from collections.abc import Mapping
from typing import Any

from ....program.commands import OPEN, SUBMIT
from ....program.reads import staged_buffer
from ....program.schema import DEVICE, ENCODER, PASS, QUEUE, Call, Calls, Creation, Json, Read, ref
from ....program.webgpu import BUFFER_USAGES, MAP_READ, MAP_WRITE, TEXTURE_USAGES
from .tapes import Entry, Layout, Tape
from .vertex_slots import VertexSlots

_TRANSIENT_ATTACHMENT = 0x20
_COPIES = BUFFER_USAGES["COPY_SRC"] | BUFFER_USAGES["COPY_DST"]
_OF_THE_QUEUE = ("submit", "writeBuffer", "writeTexture")
# A player makes these when they are first used, so what the page never used cannot be refused.
_ON_DEMAND = (
    "createShaderModule", "createComputePipeline", "createRenderPipeline",
    "createBindGroupLayout", "createPipelineLayout", "getBindGroupLayout",
)  # fmt: skip
_SUBMISSIONS_IN_A_STEP = 8
_MOST_READBACKS = 2000
_SCRATCH, _SCRATCH_VIEW = "@scratch", "@scratchView"


class Untranslatable(Exception):
    """Says why no program can be made of a tape."""


class Data:
    """A program's bytes, in which equal contents stand once."""

    def __init__(self) -> None:
        self.places: dict[bytes, Json] = {}
        self._size = 0

    def place_of(self, content: bytes) -> Json:
        if content not in self.places:
            self.places[content] = {"$bytes": [self._size, len(content)]}
            self._size += len(content)
        return self.places[content]


class Translation:
    """A method named `_on_<call>` rewrites that call. `prefix` starts this realm's handles."""

    def __init__(
        self, tape: Tape, prefix: str, data: Data, layouts: Mapping[str, Layout], readbacks: str
    ) -> None:
        self._tape, self._prefix, self._data = tape, prefix, data
        self._layouts, self._readbacks_name = layouts, readbacks
        self._open = Calls([])
        self.steps: list[Calls | Read] = [self._open]
        self.objects: dict[str, Creation] = {}
        self.features: set[str] = set()
        self.limits: list[tuple[str, int]] = []
        self.readbacks: list[bytes] = []
        self.unread = 0
        """How many of the page's readbacks were past the limits."""
        self.with_times: set[str] = set()
        """The captures that hold timestamps."""
        self.calls = self._submissions = 0
        self._made_by: dict[str, Call] = {}
        self._last_use: dict[str, Calls] = {}
        self._timestamps: set[str] = set()
        self._vertex_slots = VertexSlots()
        self._images: dict[int, Call] = {}
        for entry in tape:
            try:
                self._take(entry)
            except (LookupError, TypeError) as error:
                # Chrome takes some invalid calls in silence, and its run has to stand.
                raise Untranslatable(f"a {entry.method} was not understood ({error!r})") from None
        if self._images:
            raise Untranslatable("a frame or a worker ended before an image of it could be read")
        self._note_last_uses()

    def _take(self, entry: Entry) -> None:
        self.calls += 1
        default = QUEUE if entry.method in _OF_THE_QUEUE else DEVICE
        on = self._handle(entry.target) if entry.target else default
        result = self._handle(entry.made) if entry.made else ""
        arguments = [self._renamed(a) if isinstance(a, dict | list) else a for a in entry.arguments]
        while arguments and arguments[-1] is None:
            arguments.pop()
        call = Call(on, entry.method, arguments, result)  # type: ignore[arg-type]
        getattr(self, f"_on_{entry.method.lower()}", self._add)(call)

    def _add(self, call: Call) -> None:
        if call.result:
            self._made_by[call.result] = call
        if call.method in _ON_DEMAND:
            self.objects[call.result] = Creation([call])
        else:
            # What remains of the arguments that were left out are offsets.
            call.args = [0 if argument is None else argument for argument in call.args]
            self._open.calls.append(call)

    def _add_all(self, calls: list[Call]) -> None:
        for call in calls:
            if call.method == "setVertexBuffer":
                self._last_use[call.args[1]["$object"]] = self._open
            self._add(call)

    def _handle(self, reference: dict[str, int]) -> str:
        handle = f"{self._prefix}{reference['$object']}"
        self._last_use[handle] = self._open
        return handle

    def _renamed(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._renamed(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "$object" in value:
            return ref(self._handle(value))
        return {key: self._renamed(item) for key, item in value.items()}

    def _descriptor_of(self, reference: Json) -> Json:
        descriptor: Json = self._made_by[reference["$object"]].args[0]
        return descriptor

    def _bytes(self, place: int) -> Json:
        return self._data.place_of(self._tape.bytes_at(place))

    def _start_step(self) -> None:
        self._open = Calls([])
        self.steps.append(self._open)

    def _note_last_uses(self) -> None:
        """wgpu-py does not keep alive what an unfinished encoder needs."""
        calls = [call for step in self.steps if isinstance(step, Calls) for call in step.calls]
        kept = {call.result for call in calls if call.method == "createCommandEncoder"}
        kept -= {call.on for call in calls if call.method == "finish"}
        kept |= {call.args[0]["$object"] for call in calls if call.method == "drawIndirect"}
        for handle, step in self._last_use.items():
            if handle not in kept and handle not in self.objects:
                step.drops.append(handle)

    def _on_requestdevice(self, call: Call) -> None:
        features, limits = call.args
        self.features.update(features)
        self.limits += limits.items()

    def _on_submit(self, call: Call) -> None:
        self._add(call)
        self._submissions += 1
        if self._submissions % _SUBMISSIONS_IN_A_STEP == 0:
            self._start_step()

    def _on_createbuffer(self, call: Call) -> None:
        (descriptor,) = call.args
        descriptor.pop("mappedAtCreation", None)
        descriptor["usage"] = descriptor["usage"] & ~(MAP_READ | MAP_WRITE) | _COPIES
        self._add(call)

    def _on_createtexture(self, call: Call) -> None:
        call.args[0]["usage"] &= ~_TRANSIENT_ATTACHMENT
        self._add(call)

    def _on_getcurrenttexture(self, call: Call) -> None:
        descriptor = {key: value for key, value in call.args[0].items() if value is not None}
        self._add(Call(DEVICE, "createTexture", [descriptor | {"label": "canvas"}], call.result))

    def _on_createview(self, call: Call) -> None:
        if call.args and "usage" in call.args[0]:
            call.args[0]["usage"] &= ~_TRANSIENT_ATTACHMENT
        self._add(call)

    def _on_destroy(self, call: Call) -> None:
        """The copy behind a canvas's capture may still name its texture."""
        if self._made_by[call.on].args[0].get("label") != "canvas":
            self._add(call)

    def _on_createpipelinelayout(self, call: Call) -> None:
        layouts = call.args[0]["bindGroupLayouts"]
        if None in layouts:
            self._add(Call(DEVICE, "createBindGroupLayout", [{"entries": []}], "@emptyLayout"))
            layouts[:] = [layout or ref("@emptyLayout") for layout in layouts]
        self._add(call)

    def _on_createrenderpipeline(self, call: Call) -> None:
        self._vertex_slots.close_gaps(call)
        self._add(call)

    def _on_getbindgrouplayout(self, call: Call) -> None:
        """Strict has to know an explicit layout's entries, and equal layouts are compatible."""
        layout = self._made_by[call.on].args[0]["layout"]
        groups = [] if layout == "auto" else self._descriptor_of(layout)["bindGroupLayouts"]
        if call.args[0] < len(groups):
            descriptor = self._descriptor_of(groups[call.args[0]])
            call = Call(DEVICE, "createBindGroupLayout", [descriptor], call.result)
        self._add(call)

    def _on_createbindgroup(self, call: Call) -> None:
        for entry in call.args[0]["entries"]:
            entry["resource"] = self._as_view(entry["resource"])
        self._add(call)

    def _on_beginrenderpass(self, call: Call) -> None:
        (descriptor,) = call.args
        depth = descriptor.get("depthStencilAttachment")
        for attachment in filter(None, [*descriptor["colorAttachments"], depth]):
            for key in sorted(attachment.keys() & {"view", "resolveTarget"}):
                attachment[key] = self._as_view(attachment[key])
        self._add(call)

    def _as_view(self, resource: Json) -> Json:
        """A texture stands for its default view."""
        handle = resource.get("$object", "")
        if not handle or self._made_by[handle].method != "createTexture":
            return resource
        view = f"{handle}/view"
        self._last_use[view] = self._open
        self._add(Call(handle, "createView", [], view))
        return ref(view)

    def _on_setbindgroup(self, call: Call) -> None:
        """Unsetting a slot changes no result of a valid program."""
        if len(call.args) > 1 and call.args[1]:
            self._add(call)

    def _on_setvertexbuffer(self, call: Call) -> None:
        if len(call.args) > 1 and call.args[1]:
            self._add_all(self._vertex_slots.set_buffer(call))

    def _on_setpipeline(self, call: Call) -> None:
        self._add_all([call, *self._vertex_slots.set_pipeline(call)])

    def _on_executebundles(self, call: Call) -> None:
        self._vertex_slots.forget(call.on)
        self._add(call)

    _on_end = _on_finish = _on_executebundles

    def _on_draw(self, call: Call) -> None:
        """Counts that were left out are 1."""
        counts = 3 if call.method == "dispatchWorkgroups" else 2
        call.args[:counts] = [1 if count is None else count for count in call.args[:counts]]
        self._add(call)

    _on_drawindexed = _on_dispatchworkgroups = _on_draw

    def _on_copybuffertobuffer(self, call: Call) -> None:
        if isinstance(call.args[1], dict):
            call.args = [call.args[0], 0, call.args[1], 0, *call.args[2:3]]
        source, offset, destination = call.args[:3]
        if len(call.args) == 4:
            call.args.append(self._descriptor_of(source)["size"] - offset)
        if source["$object"] in self._timestamps:
            self._timestamps.add(destination["$object"])
        self._add(call)

    def _on_writebuffer(self, call: Call) -> None:
        buffer, offset, place = call.args
        if content := self._tape.bytes_at(place):
            self._add(Call(QUEUE, "writeBuffer", [buffer, offset, self._data.place_of(content)]))

    def _on_writemapped(self, call: Call) -> None:
        self._on_writebuffer(Call(QUEUE, "writeBuffer", [ref(call.on), *call.args]))

    def _on_writetexture(self, call: Call) -> None:
        if all(call.args[3]):
            call.args[1] = self._bytes(call.args[1])
            self._add(call)

    def _on_copyimage(self, call: Call) -> None:
        """Its bytes follow when Chrome has read them back."""
        self._images[call.args[1]] = write = Call(QUEUE, "writeTexture", call.args)
        self._add(write)

    def _on_imagebytes(self, call: Call) -> None:
        image, place = call.args
        self._images.pop(image).args[1] = self._bytes(place)

    def _on_createqueryset(self, call: Call) -> None:
        """Resolving a query that was never written hangs SwiftShader, so each is written once."""
        if call.args[0]["type"] == "timestamp":
            self._timestamps.add(call.result)
            return
        self._add(call)
        usage = TEXTURE_USAGES["RENDER_ATTACHMENT"]
        texture = {"size": [1, 1, 1], "format": "r8unorm", "usage": usage}
        colour = {"view": ref(_SCRATCH_VIEW), "loadOp": "clear", "storeOp": "store"}
        descriptor = {"colorAttachments": [colour], "occlusionQuerySet": ref(call.result)}
        calls = self._open.calls
        calls.append(Call(DEVICE, "createTexture", [texture], _SCRATCH))
        calls += [Call(_SCRATCH, "createView", [], _SCRATCH_VIEW), *OPEN]
        calls.append(Call(ENCODER, "beginRenderPass", [descriptor], PASS))
        for query in range(call.args[0]["count"]):
            calls += [Call(PASS, "beginOcclusionQuery", [query]), Call(PASS, "endOcclusionQuery")]
        calls += [Call(PASS, "end"), *SUBMIT]

    def _on_resolvequeryset(self, call: Call) -> None:
        queries, _, count, buffer, offset = call.args
        if queries["$object"] in self._timestamps:
            self._timestamps.add(buffer["$object"])
            call = Call(call.on, "clearBuffer", [buffer, offset, 8 * count])
        self._add(call)

    def _on_readmapped(self, call: Call) -> None:
        if call.on in self._timestamps:
            return
        if len(call.args) < 2 or len(self.readbacks) >= _MOST_READBACKS:
            self.unread += 1
        elif content := self._tape.bytes_at(call.args[1]):
            self.readbacks.append(content)
            layout = Layout(0, "uint8", [], 1, len(content), len(content))
            self._read(self._readbacks_name, call.on, call.args[0], layout)

    def _on_capture(self, call: Call) -> None:
        for name, layout in self._layouts.items():
            if [layout.mark] == call.args:
                self._read(name, call.on, 0, layout)
                if call.on in self._timestamps:
                    self.with_times.add(name)

    def _read(self, name: str, buffer: str, offset: int, layout: Layout) -> None:
        _, dtype, shape, rows, row, pitch, bgra = layout
        calls = staged_buffer(buffer, offset, rows * pitch)
        self.steps.append(Read(name, buffer, calls, dtype, shape, rows, row, pitch, bgra=bgra))
        self._start_step()
        self._last_use[buffer] = self._open
