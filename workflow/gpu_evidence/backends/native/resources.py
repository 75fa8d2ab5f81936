"""Creates a plan's resources on one device, each at its first use."""

import re
from typing import Any

import wgpu

from ...program.objects import Json

CANVAS_FORMAT = "bgra8unorm"


class ShaderError(Exception):
    def __init__(self, message: str, place: str) -> None:
        super().__init__(message)
        self.place = place


class Resources:
    def __init__(self, device: Any, descriptors: dict[str, Json], data: bytes | bytearray) -> None:
        self.device, self.descriptors, self._data = device, descriptors, data
        self._made: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._made:
            descriptor = self.descriptors[name]
            self._made[name] = getattr(self, f"_{descriptor['type']}")(name, descriptor)
        return self._made[name]

    def bytes_of(self, block: Json) -> memoryview:
        return memoryview(self._data[block["offset"] : block["offset"] + block["size"]])

    def release(self, names: list[str]) -> None:
        for name in names:
            if isinstance(made := self._made.pop(name, None), wgpu.GPUBuffer | wgpu.GPUTexture):
                made.destroy()

    def _shader(self, label: str, shader: Json) -> Any:
        code = re.sub(r"\benable[ \t]+([\w, \t]+);", _without_subgroups, shader["code"])
        try:
            return self.device.create_shader_module(label=label, code=code)
        except wgpu.GPUError as error:
            raise ShaderError(str(error), _locate(str(error), shader["files"])) from None

    def _buffer(self, label: str, buffer: Json) -> Any:
        made = self.device.create_buffer(
            label=label,
            size=buffer["size"],
            usage=buffer["usage"],
            mapped_at_creation=bool(buffer["data"]),
        )
        if buffer["data"]:
            made.write_mapped(self.bytes_of({**buffer["data"], "size": buffer["size"]}))
            made.unmap()
        return made

    def _texture(self, label: str, texture: Json) -> Any:
        size, data = texture["size"], texture["data"]
        made = self.device.create_texture(
            label=label, size=size, format=texture["format"], usage=texture["usage"]
        )
        if data:
            layout = {"bytes_per_row": data["size"] // size[1]}
            self.device.queue.write_texture({"texture": made}, self.bytes_of(data), layout, size)
        return made

    def _canvas(self, label: str, canvas: Json) -> Any:
        return self.device.create_texture(
            label=label,
            size=canvas["size"],
            format=CANVAS_FORMAT,
            usage="RENDER_ATTACHMENT|COPY_SRC",
        )

    def _sampler(self, label: str, sampler: Json) -> Any:
        return self.device.create_sampler(label=label, **_snake_case(sampler["descriptor"]))

    def _compute(self, label: str, pipeline: Json) -> Any:
        layout = "auto"
        if pipeline["layout"]:
            group = self.device.create_bind_group_layout(entries=pipeline["layout"])
            layout = self.device.create_pipeline_layout(bind_group_layouts=[group])
        stage = {"module": self[pipeline["shader"]], **_snake_case(pipeline["stage"])}
        return self.device.create_compute_pipeline(label=label, layout=layout, compute=stage)

    def _render(self, label: str, pipeline: Json) -> Any:
        module, parts = self[pipeline["shader"]], _snake_case(pipeline)
        targets = [
            {**target, "format": CANVAS_FORMAT} if target["format"] == "canvas" else target
            for target in parts["targets"]
        ]
        return self.device.create_render_pipeline(
            label=label,
            layout="auto",
            vertex={"module": module, **parts["vertex"]},
            fragment={"module": module, "targets": targets, **parts["fragment"]},
            **parts["state"],
        )

    def _group(self, label: str, group: Json) -> Any:
        entries = [{"binding": e["binding"], "resource": self._bound(e)} for e in group["entries"]]
        layout = self[group["pipeline"]].get_bind_group_layout(group["index"])
        return self.device.create_bind_group(label=label, layout=layout, entries=entries)

    def _bound(self, entry: Json) -> Any:
        made = self[entry["resource"]]
        if isinstance(made, wgpu.GPUBuffer):
            part = {"offset": entry.get("offset", 0), "size": entry.get("size", made.size)}
            return {"buffer": made, **part}
        return made.create_view() if isinstance(made, wgpu.GPUTexture) else made


def _without_subgroups(directive: re.Match[str]) -> str:
    """Chrome demands that a shader enable them, and wgpu refuses that."""
    names = [name for name in re.findall(r"\w+", directive[1]) if name != "subgroups"]
    return f"enable {', '.join(names)};" if names else ""


def _snake_case(value: Any) -> Any:
    """WebGPU's descriptor keys in wgpu-py's spelling. The keys of `constants` are WGSL names."""
    if isinstance(value, list):
        return [_snake_case(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        re.sub("(?=[A-Z])", "_", key).lower(): item if key == "constants" else _snake_case(item)
        for key, item in value.items()
    }


def _locate(message: str, files: list[Json]) -> str:
    if found := re.search(r"┌─ \S*:(\d+):(\d+)", message):
        line = int(found[1])
        for file in files:
            if line <= file["lines"]:
                return f"{file['name']}:{line}:{found[2]}"
            line -= file["lines"]
    return ""
