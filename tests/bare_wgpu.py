"""Runs one compute shader in wgpu, with nothing of the player in between."""

from functools import cache

import numpy as np

from gpu_evidence.backends.machine import find_browser
from gpu_evidence.backends.native.adapters import choose_adapter
from gpu_evidence.pipeline.settings import Settings


@cache
def device():
    adapter = choose_adapter("software", find_browser(Settings().browser))
    return adapter.open(filter(adapter.has, ["shader-f16", "subgroups"]), {})


def dispatch(code, *arrays, workgroups=1, constants=None, entry="main"):
    """Binds the arrays as storage buffers 0, 1, ... and returns what they hold afterwards."""
    gpu = device()
    stage = {"module": gpu.create_shader_module(code=code), "entry_point": entry}
    pipeline = gpu.create_compute_pipeline(
        layout="auto", compute={**stage, "constants": constants or {}}
    )
    buffers = [gpu.create_buffer_with_data(data=a, usage="STORAGE|COPY_SRC") for a in arrays]
    entries = [{"binding": i, "resource": {"buffer": b}} for i, b in enumerate(buffers)]
    group = gpu.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    encoder = gpu.create_command_encoder()
    work = encoder.begin_compute_pass()
    work.set_pipeline(pipeline)
    work.set_bind_group(0, group)
    work.dispatch_workgroups(workgroups)
    work.end()
    gpu.queue.submit([encoder.finish()])
    contents = map(gpu.queue.read_buffer, buffers)
    return [np.frombuffer(raw, a.dtype) for raw, a in zip(contents, arrays, strict=True)]
