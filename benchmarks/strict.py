"""What strict costs: against plain wgpu, and against `detectRaces` of the npm package wgsl_reflect.

    python benchmarks/strict.py [FOLDER]

FOLDER is where `npm install wgsl_reflect` was run; without it, that comparison is left out.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from stopwatch import side_by_side

import gpu_evidence.api as ge
from gpu_evidence.backends.machine import find_browser
from gpu_evidence.backends.native.adapters import NativeAdapter, choose_adapter
from gpu_evidence.backends.native.player import Player
from gpu_evidence.backends.strict.player import StrictPlayer
from gpu_evidence.evidence.record import CaseRecord
from gpu_evidence.pipeline.settings import Settings
from gpu_evidence.program.compiler import compile_plan

LANES = 1 << 18
SIDE = 256
BUFFERS = """
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> y: array<u32>;
"""
HEAD = """
@compute @workgroup_size(64)
fn main(
  @builtin(global_invocation_id) g: vec3u,
  @builtin(local_invocation_index) l: u32,
  @builtin(workgroup_id) w: vec3u,
) {"""
REDUCTION = f"""{BUFFERS} var<workgroup> sums: array<u32, 64>; {HEAD}
  sums[l] = x[g.x];
  workgroupBarrier();
  for (var half = 32u; half > 0u; half /= 2u) {{
    if l < half {{ sums[l] += sums[l + half]; }}
    workgroupBarrier();
  }}
  if l == 0u {{ y[w.x] = sums[0]; }}
}}"""
MATMUL = f"""{BUFFERS} const N = {SIDE}u;
var<workgroup> a: array<array<u32, 8>, 8>;
var<workgroup> b: array<array<u32, 8>, 8>; {HEAD}
  let i = l / 8u;
  let j = l % 8u;
  let row = w.x / (N / 8u) * 8u + i;
  let column = w.x % (N / 8u) * 8u + j;
  var sum = 0u;
  for (var tile = 0u; tile < N; tile += 8u) {{
    a[i][j] = x[row * N + tile + j];
    b[i][j] = x[(tile + i) * N + column];
    workgroupBarrier();
    for (var k = 0u; k < 8u; k++) {{ sum += a[i][k] * b[k][j]; }}
    workgroupBarrier();
  }}
  y[row * N + column] = sum;
}}"""
MAP = f"{BUFFERS} {HEAD} y[g.x] = 2u * x[g.x] + 1u; }}"
IN_PLACE = f"{BUFFERS} {HEAD} y[g.x] += x[g.x]; }}"
HISTOGRAM = f"""{BUFFERS.replace("y: array<u32>", "y: array<atomic<u32>>")} {HEAD}
  atomicAdd(&y[x[g.x] % 4096u], 1u);
}}"""
# Each kernel's code, its workgroups, and how many dispatches of it there are.
KERNELS = {
    "tree reduction, 2^18 lanes": (REDUCTION, LANES // 64, 1),
    "map, 2^18 lanes": (MAP, LANES // 64, 1),
    "update in place, 2^18 lanes": (IN_PLACE, LANES // 64, 1),
    "histogram, 2^18 lanes": (HISTOGRAM, LANES // 64, 1),
    f"tiled matrix product, side {SIDE}": (MATMUL, SIDE * SIDE // 64, 1),
    "200 updates of 64 lanes in a 1 MiB buffer": (IN_PLACE, 1, 200),
}
DETECT_RACES = """
import { detectRaces } from "wgsl_reflect/wgsl_reflect.module.js";
const [code, lanes] = JSON.parse(process.argv[1]);
const buffers = { 0: { 0: new Uint32Array(lanes).fill(1), 1: new Uint32Array(lanes) } };
const start = performance.now();
const { races, errors } = detectRaces(code, "main", [lanes / 64, 1, 1], buffers);
if (races.length || errors.length || buffers[0][1][lanes / 64 - 1] !== 64) process.exit(1);
console.log((performance.now() - start) / 1000);
"""


def contestant(adapter: NativeAdapter, kind: type[Player], name: str) -> Callable[[], float]:
    """Times the whole case, readbacks and findings included, once its shaders are compiled."""
    code, workgroups, dispatches = KERNELS[name]
    x = ge.Buffer(np.random.default_rng(1).integers(0, 1 << 16, LANES, np.uint32))
    y = ge.Buffer(4 * LANES)
    work = ge.Dispatch(ge.ComputePipeline(ge.Shader(code=code)), {0: x, 1: y}, workgroups)
    steps: list[ge.Step] = [ge.ComputePass([work] * dispatches), ge.Read("y", y, "uint32")]
    program = compile_plan(ge.Plan([ge.Case("kernel", steps)]), "strict", "quick", Path.cwd())
    player = kind(adapter, program, (), {})

    def seconds() -> float:
        saved, start = CaseRecord("kernel"), time.perf_counter()
        player.play(program.cases[0].steps, saved)
        if saved.errors or saved.hazards:
            raise SystemExit(f"{name}: {saved.errors or saved.hazards}")
        return time.perf_counter() - start

    seconds()
    return seconds


def detect_races(folder: Path) -> float:
    command = ["node", "--input-type=module", "-e", DETECT_RACES, json.dumps([REDUCTION, LANES])]
    return float(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    adapter = choose_adapter("software", find_browser(Settings().browser))
    print(adapter.identity.name)
    for name in KERNELS:
        players = (contestant(adapter, kind, name) for kind in (Player, StrictPlayer))
        plain, strict = side_by_side(15, *players)
        print(f"{name}: {1e3 * plain:.1f} ms, strict {1e3 * strict:.1f} ms, {strict / plain:.1f}x")
    if sys.argv[1:]:
        checked = contestant(adapter, StrictPlayer, next(iter(KERNELS)))
        strict, peer = side_by_side(3, checked, lambda: detect_races(Path(sys.argv[1])))
        print(f"detectRaces on the first: {peer:.1f} s, {peer / strict:.0f} times strict's time")


if __name__ == "__main__":
    main()
