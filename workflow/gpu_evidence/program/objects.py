"""Turns a plan's resources into WebGPU descriptors, and its arrays into one block of bytes."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .. import api as ge
from ..api.commands import Bindings
from ..api.located import Located, Resource
from ..errors import SetupError, unknown
from ..experiment.folder import ExperimentFolder
from ..experiment.guard import require_hashed
from .webgpu import BUFFER_USAGES, TEXTURE_USAGES, texel_layout

Json = dict[str, Any]

_COMPUTE_STAGE = 4


class ResourceTable:
    def __init__(self, folder: ExperimentFolder) -> None:
        self.folder = folder
        self.descriptors: dict[str, Json] = {}
        self.data = bytearray()
        self.used: set[str] = set()
        """Every resource asked for since this set was last emptied."""
        self._ids: dict[object, str] = {}
        self._offsets: dict[bytes, int] = {}

    def id_of(self, resource: object, *kinds: type[Resource]) -> str:
        if not isinstance(resource, kinds):
            expected = " or ".join(kind.__name__ for kind in kinds)
            raise TypeError(f"expected a {expected}, not {type(resource).__name__}")
        if resource not in self._ids:
            with self.blame(resource):
                self._add(resource, resource.label, self._describe(resource))
        self.used.add(self._ids[resource])
        return self._ids[resource]

    def groups(self, pipeline: str, bindings: Bindings) -> list[str]:
        ids = []
        for index, group in enumerate([bindings] if isinstance(bindings, Mapping) else bindings):
            if not isinstance(group, Mapping):
                raise TypeError("bindings map numbers to resources, as in {0: buffer}")
            entries = [self._entry(binding, target) for binding, target in group.items()]
            key = repr((pipeline, index, entries))
            if key not in self._ids:
                bound = {"pipeline": pipeline, "index": index, "entries": entries}
                self._add(key, "", {"type": "group", **bound})
            ids.append(self._ids[key])
        self.used.update(ids)
        return ids

    def block(self, array: ge.Array) -> Json:
        """Equal bytes are stored once."""
        array = np.require(array, requirements="C")
        if array.dtype.hasobject:
            raise TypeError("expected an array of numbers")
        raw = array.tobytes()
        key = hashlib.sha256(raw).digest()
        if key not in self._offsets:
            self._offsets[key] = len(self.data)
            self.data += raw + bytes(-len(raw) % 8)
        where = {"offset": self._offsets[key], "size": len(raw)}
        return {**where, "dtype": array.dtype.name, "shape": list(array.shape)}

    def upload(self, array: ge.Array) -> Json:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"expected a NumPy array, not {type(array).__name__}")
        if array.dtype in (np.float64, np.int64):
            raise TypeError(f"WGSL has no {array.dtype}: convert the array with `.astype(...)`")
        return self.block(array)

    def place(self, part: Located) -> str:
        file, line = part.origin
        return f"{self.folder.relative(file)}:{line}" if Path(file) in self.folder.files else ""

    @contextmanager
    def blame(self, part: Located) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError, AttributeError) as error:
            raise SetupError(f"{self.place(part)}: {type(part).__name__}: {error}") from None

    def _add(self, key: object, label: str, descriptor: Json) -> None:
        taken = not label or label in self.descriptors
        self._ids[key] = f"{label or descriptor['type']}#{len(self._ids)}" if taken else label
        self.descriptors[self._ids[key]] = descriptor

    def _entry(self, binding: int, target: object) -> Json:
        if isinstance(target, ge.Slice):
            part = {"offset": int(target.offset), "size": int(target.size)}
            return {**self._entry(binding, target.buffer), **part}
        resource = self.id_of(target, ge.Buffer, ge.Texture, ge.Sampler)
        return {"binding": int(binding), "resource": resource}

    def _describe(self, resource: Resource) -> Json:
        match resource:
            case ge.Shader():
                return self._shader(resource)
            case ge.Buffer(contents, usage):
                data = None if isinstance(contents, int | np.integer) else self.upload(contents)
                flags = _flags(usage, BUFFER_USAGES)
                # WebGPU fills buffers in whole words.
                size = resource.size + -resource.size % 4
                return {"type": "buffer", "size": size, "usage": flags, "data": data}
            case ge.Texture(width, height, format, usage, data):
                return {
                    "type": "texture",
                    "size": [width, height, 1],
                    "format": format,
                    "usage": _flags(usage + "|COPY_DST" * (data is not None), TEXTURE_USAGES),
                    "data": None if data is None else self._texels(resource, data),
                }
            case ge.Canvas(width, height):
                return {"type": "canvas", "size": [width, height, 1]}
            case ge.Sampler(filter, address):
                modes = {"addressModeU": address, "addressModeV": address}
                descriptor = {"magFilter": filter, "minFilter": filter, **modes}
                return {"type": "sampler", "descriptor": descriptor}
            case ge.ComputePipeline():
                return self._compute_pipeline(resource)
            case ge.RenderPipeline():
                return self._render_pipeline(resource)
        raise TypeError("not a resource")

    def _shader(self, shader: ge.Shader) -> Json:
        texts = {}
        for part in shader.parts():
            if part.path:
                require_hashed(self.folder, part.path)
            own = part.path in self.folder.files
            texts[self.folder.relative(part.path) if part.path and own else "shader"] = part.text
        files = [{"name": name, "lines": text.count("\n")} for name, text in texts.items()]
        return {"type": "shader", "code": "".join(texts.values()), "files": files}

    def _texels(self, texture: ge.Texture, data: ge.Array) -> Json:
        dtype, channels = texel_layout(texture.format)
        if data.nbytes != texture.width * texture.height * channels * np.dtype(dtype).itemsize:
            raise ValueError(f"{data.nbytes} bytes of {data.dtype} do not fill this texture")
        return self.upload(data)

    def _compute_pipeline(self, pipeline: ge.ComputePipeline) -> Json:
        layout = pipeline.layout and [
            {"binding": binding, "visibility": _COMPUTE_STAGE, "buffer": {"type": kind}}
            for binding, kind in pipeline.layout.items()
        ]
        return {
            "type": "compute",
            "shader": self.id_of(pipeline.shader, ge.Shader),
            "layout": layout,
            "stage": _stage(pipeline.entry, pipeline.constants),
        }

    def _render_pipeline(self, pipeline: ge.RenderPipeline) -> Json:
        buffers = [
            {
                "arrayStride": layout.stride,
                "stepMode": layout.step_mode,
                "attributes": [
                    {"shaderLocation": location, "format": format, "offset": offset}
                    for location, (format, offset) in layout.attributes.items()
                ],
            }
            for layout in pipeline.vertex_layouts
        ]
        blend = {"blend": pipeline.blend} if pipeline.blend else {}
        state: Json = {"primitive": {"topology": pipeline.topology, "cullMode": pipeline.cull}}
        if depth := pipeline.depth:
            if "stencil" in depth.format:
                raise ValueError("plans have no stencil test: use a format with depth alone")
            test = {"depthCompare": depth.compare, "depthWriteEnabled": depth.write}
            state["depthStencil"] = {"format": depth.format, **test}
        vertex = _stage(pipeline.vertex_entry, pipeline.vertex_constants)
        return {
            "type": "render",
            "shader": self.id_of(pipeline.shader, ge.Shader),
            "vertex": {**vertex, "buffers": buffers},
            "fragment": _stage(pipeline.fragment_entry, pipeline.fragment_constants),
            "targets": [{"format": format, **blend} for format in pipeline.targets],
            "state": state,
        }


def _stage(entry: str, constants: Mapping[str, float]) -> Json:
    return {"entryPoint": entry, "constants": {k: float(v) for k, v in constants.items()}}


def _flags(usage: str, known: Mapping[str, int]) -> int:
    names = {name.strip() for name in usage.split("|")}
    for name in names - known.keys():
        raise ValueError(unknown("usage", name, known))
    return sum(known[name] for name in names)
