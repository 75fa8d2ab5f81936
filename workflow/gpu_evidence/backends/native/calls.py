"""Makes a program's calls in wgpu-py. `page/player/calls.js` is its twin for the browser."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import wgpu

from ...program.schema import CANVAS_FORMAT, DEVICE, PAGE, QUEUE, Call, Json, Program, locate
from ...wgsl.for_wgpu import check_workgroup_limits, for_wgpu
from . import gaps
from .canvas import FORMAT, Page

Prepared = Callable[[], None]


class ShaderError(Exception):
    def __init__(self, message: str, place: str) -> None:
        super().__init__(message)
        self.place = place


class Calls:
    """One device, and the objects on it by their handles.

    A call goes to the wgpu-py method of the same name, unless this class has a method of that
    name in snake case. That is then given the object and the arguments, with keys in snake case.
    """

    def __init__(self, device: Any, program: Program, limits: dict[str, int]) -> None:
        self.device, self.program, self.limits = device, program, limits
        self.making = ""
        """The handle that the current call's result will get."""
        self._made = {DEVICE: device, QUEUE: device.queue, PAGE: Page(), CANVAS_FORMAT: FORMAT}

    def __getitem__(self, handle: str) -> Any:
        if handle in self._made:
            return self._made[handle]
        creation = self.program.objects[handle]
        try:
            self.run(creation.calls)
        except Exception:
            self._made.pop(handle, None)
            raise
        return self._made[handle] if creation.lasting else self._made.pop(handle)

    def provide(self, handle: str, made: object) -> None:
        self._made[handle] = made

    def replace(self, handle: str, new: str) -> None:
        """The object `new` takes the place of the one that `handle` stood for."""
        self.release([handle])
        self._made[handle] = self._made.pop(new)

    def run(self, calls: Iterable[Call]) -> None:
        for call in calls:
            self.prepare(call)()

    def prepare(self, call: Call) -> Prepared:
        """Looks up what exists already, so that a timed span holds little but WebGPU's calls."""
        name, made, on, result = snake_case(call.method), self._made, call.on, call.result
        own = getattr(self, name, None)
        if call.method == "submit":
            # Its command buffers do not exist yet.
            return lambda: self.submit(self[on], *self._resolve(call.args))
        arguments = self._resolve(call.args)
        if call.count != 1:
            return self._loop(call, name, arguments)
        fields = {}
        if not own and arguments and _takes_a_descriptor(name):
            fields = arguments.pop()

        def make() -> None:
            target = self[on]
            self.making = result
            value = own(target, *arguments) if own else getattr(target, name)(*arguments, **fields)
            if result:
                made[result] = value

        return make

    def release(self, handles: Iterable[str]) -> None:
        for handle in handles:
            dropped = self._made.pop(handle, None)
            if isinstance(dropped, wgpu.GPUBuffer | wgpu.GPUTexture):
                dropped.destroy()

    def drop(self, handles: list[str]) -> None:
        """Lets wgpu free them, which it does only when the work that uses them is done."""
        for handle in handles:
            self._made.pop(handle, None)
        if handles:
            self.device.queue.on_submitted_work_done_sync()

    def submit(self, queue: Any, command_buffers: list[Any]) -> None:
        queue.submit(command_buffers)

    def create_buffer(self, device: Any, descriptor: Json) -> Any:
        if self.program.has_dynamic_offsets:
            return gaps.create_zeroed_buffer(device, descriptor)
        return device.create_buffer(**descriptor)

    def create_shader_module(self, device: Any, descriptor: Json) -> Any:
        try:
            code = for_wgpu(descriptor["code"])
            module = device.create_shader_module(**descriptor | {"code": code})
        except wgpu.GPUError as error:
            raise ShaderError(str(error), self._place_of(str(error))) from None
        module.code = descriptor["code"]
        return module

    def create_compute_pipeline(self, device: Any, descriptor: Json) -> Any:
        stage = descriptor["compute"]
        entry, constants = stage.get("entry_point"), stage.get("constants", {})
        check_workgroup_limits(stage["module"].code, entry, constants, self.limits)
        return device.create_compute_pipeline(**descriptor)

    create_render_pipeline = staticmethod(gaps.create_render_pipeline)
    create_render_bundle_encoder = staticmethod(gaps.create_render_bundle_encoder)
    create_texture = staticmethod(gaps.create_texture)
    create_view = staticmethod(gaps.create_view)
    begin_render_pass = staticmethod(gaps.begin_render_pass)
    clear_buffer = staticmethod(gaps.clear_buffer)
    write_mapped_range = staticmethod(gaps.write_mapped_range)
    write_texture = staticmethod(gaps.write_texture)
    copy_buffer_to_texture = staticmethod(gaps.copy_buffer_to_texture)
    copy_texture_to_buffer = staticmethod(gaps.copy_texture_to_buffer)

    def _loop(self, call: Call, name: str, first: list[Any]) -> Prepared:
        own, strides = getattr(self, name, None), call.strides or [0] * len(first)
        rows = [
            [
                value + n * step if step else value
                for value, step in zip(first, strides, strict=True)
            ]
            for n in range(call.count)
        ]

        def make() -> None:
            target = self[call.on]
            if own:
                for row in rows:
                    own(target, *row)
            else:
                method = getattr(target, name)
                for row in rows:
                    method(*row)

        return make

    def _resolve(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._resolve(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "$object" in value:
            return self[value["$object"]]
        if "$bytes" in value:
            offset, size = value["$bytes"]
            return memoryview(self.program.data[offset : offset + size])
        # The keys of `constants` are WGSL's names.
        return {
            snake_case(key): item if key == "constants" else self._resolve(item)
            for key, item in value.items()
        }

    def _place_of(self, message: str) -> str:
        found = re.search(r"┌─ \S*:(\d+):(\d+)", message)
        line = found and locate(self.program.shaders.get(self.making, []), int(found[1]))
        return f"{line}:{found[2]}" if found and line else ""


@cache
def snake_case(name: str) -> str:
    return re.sub("(?=[A-Z])", "_", name).lower()


def _takes_a_descriptor(name: str) -> bool:
    """wgpu-py takes a descriptor's fields as keyword arguments."""
    return name.startswith("create_") or name in ("begin_compute_pass", "finish", "configure")
