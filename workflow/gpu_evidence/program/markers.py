"""Passes that carry a timestamp where timed work begins or ends with a copy or a clear.

An Apple GPU overlaps passes that share nothing, so a marker is tied to the work by a buffer.
"""

from pathlib import Path

from .. import api as ge

_PIPELINE = ge.ComputePipeline(ge.Shader(Path(__file__).with_name("marker.wgsl")))
_OWN = ge.Buffer(4)


def markers_around(command: ge.Command) -> tuple[list[ge.Command], list[ge.Command]]:
    """What to put before it if it comes first, and after it if it comes last."""
    if not isinstance(command, ge.Clear | ge.Copy):
        return [], []
    touched = (
        [command.buffer] if isinstance(command, ge.Clear) else [command.destination, command.source]
    )
    for buffer in touched:
        if isinstance(buffer, ge.Buffer) and "STORAGE" in buffer.usage and buffer.size:
            marker = ge.Dispatch(_PIPELINE, {0: ge.Slice(buffer, 0, 4)}, 1)
            return [marker], [marker]
    # Neighbouring copies and clears are ordered as one, so a clear of ours ties the marker to them.
    marker = ge.Dispatch(_PIPELINE, {0: _OWN}, 1)
    return [marker, ge.Clear(_OWN)], [ge.Clear(_OWN), marker]
