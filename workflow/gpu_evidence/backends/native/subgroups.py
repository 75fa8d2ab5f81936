"""Asks a shader for the subgroup size, since wgpu-py reports 4 to 128 for every adapter."""

from typing import Any

_ASKING = """
@group(0) @binding(0) var<storage, read_write> answer: u32;
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32, @builtin(subgroup_size) size: u32) {
  if lane == 0u { answer = size; }
}"""


def subgroup_size(device: Any) -> int:
    module = device.create_shader_module(code=_ASKING)
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
    answer = device.create_buffer(size=4, usage="STORAGE|COPY_SRC")
    entries = [{"binding": 0, "resource": {"buffer": answer}}]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    encoder = device.create_command_encoder()
    work = encoder.begin_compute_pass()
    work.set_pipeline(pipeline)
    work.set_bind_group(0, group)
    work.dispatch_workgroups(1)
    work.end()
    device.queue.submit([encoder.finish()])
    return int(device.queue.read_buffer(answer).cast("I")[0])
