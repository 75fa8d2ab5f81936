"""wgpu takes no empty slot among a pipeline's vertex buffers, so the later ones move down."""

from collections import defaultdict
from dataclasses import dataclass, field

from ....program.schema import Call


@dataclass
class _Encoder:
    buffers: dict[int, Call] = field(default_factory=dict)
    """As the page set them."""
    slots: list[int] | None = None
    """The page's slots that the current pipeline reads, if it has gaps."""


class VertexSlots:
    def __init__(self) -> None:
        self._slots_of: dict[str, list[int]] = {}
        self._encoders: dict[str, _Encoder] = defaultdict(_Encoder)

    def close_gaps(self, creation: Call) -> None:
        layouts = creation.args[0]["vertex"].get("buffers", [])
        slots = [slot for slot, layout in enumerate(layouts) if layout and layout["attributes"]]
        if len(slots) < len(layouts):
            layouts[:] = [layouts[slot] for slot in slots]
            self._slots_of[creation.result] = slots

    def set_buffer(self, call: Call) -> list[Call]:
        """The calls to make in its place."""
        encoder = self._encoders[call.on]
        encoder.buffers[call.args[0]] = call
        return _moved(call, encoder.slots)

    def set_pipeline(self, call: Call) -> list[Call]:
        """The calls to make after it."""
        encoder, slots = self._encoders[call.on], self._slots_of.get(call.args[0]["$object"])
        if slots == encoder.slots:
            return []
        encoder.slots = slots
        return [moved for each in encoder.buffers.values() for moved in _moved(each, slots)]

    def forget(self, encoder: str) -> None:
        self._encoders.pop(encoder, None)


def _moved(call: Call, slots: list[int] | None) -> list[Call]:
    slot, *rest = call.args
    if slots is None:
        return [call]
    return [Call(call.on, call.method, [slots.index(slot), *rest])] if slot in slots else []
