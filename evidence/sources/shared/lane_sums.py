"""Long sums on the GPU: every lane of a workgroup writes a share, and a second pass adds them."""

from collections.abc import Mapping

import numpy as np

import gpu_evidence.api as ge

LANES = 256
LANE_SUMS = ge.ComputePipeline(ge.Shader("../shared/lane_sums.wgsl"))


def summed(
    pipeline: ge.ComputePipeline,
    bindings: Mapping[int, ge.Buffer],
    workgroups: tuple[int, ...],
    adder: ge.ComputePipeline = LANE_SUMS,
) -> tuple[ge.Step, ge.Buffer]:
    """The work, and its buffer of one vec4f per workgroup. The shares go to binding 1."""
    count = int(np.prod(workgroups))
    shares, totals = ge.Buffer(16 * LANES * count), ge.Buffer(16 * count)
    share = ge.Dispatch(pipeline, {**bindings, 1: shares}, workgroups)
    add = ge.Dispatch(adder, {0: shares, 1: totals}, -(-count // 32))
    return ge.ComputePass([share, add]), totals
