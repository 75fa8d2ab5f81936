// Stream compaction: appends the items of `input` that `keep` accepts to `output`, in any order.
//
// To use it, change `Item`, `Parameters` and `keep`. Dispatch one workgroup of `reset`, then
// at least ceil(length / TILE) of `compact`, in rows if there are more than 65,535.
// `input` must hold `length` items, and the workgroups must cover fewer than 2^32.
// It needs no feature, only the default limits, and no workgroup ever waits for another.

alias Item = u32;

struct Parameters { length: u32, threshold: u32 }

fn keep(item: Item) -> bool {
  return (item >> 8u) < parameters.threshold;
}

// `kept` counts every accepted item; `dropped` of them found no room in `output`.
// `unread` items were never looked at, because too few workgroups were dispatched.
struct Tally { kept: atomic<u32>, dropped: atomic<u32>, unread: atomic<u32> }

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> input: array<Item>;
@group(0) @binding(2) var<storage, read_write> output: array<Item>;
@group(0) @binding(3) var<storage, read_write> tally: Tally;

override THREADS = 256u;
override TILE = 12u * THREADS;
const REJECTED = 0xffffffffu;

var<workgroup> kept_in_tile: atomic<u32>;
var<workgroup> tile_start: u32;

// In the same pass as `compact`, this costs less than clearing the buffer.
@compute @workgroup_size(1)
fn reset() {
  atomicStore(&tally.kept, 0u);
  atomicStore(&tally.dropped, 0u);
  atomicStore(&tally.unread, 0u);
}

// A thread's items stay in registers. They are spelt out in fours because wgpu puts a guard into
// every loop, which keeps it from being unrolled and triples the time.
@compute @workgroup_size(THREADS)
fn compact(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  let tile = group.y * groups.x + group.x;
  if tile * TILE >= parameters.length { return; }
  let indices = tile * TILE + thread + THREADS * vec4u(0u, 1u, 2u, 3u);
  let a = load(indices);
  let b = load(indices + 4u * THREADS);
  let c = load(indices + 8u * THREADS);
  if thread == 0u { atomicStore(&kept_in_tile, 0u); }
  workgroupBarrier();
  let a_places = take_places(a);
  let b_places = take_places(b);
  let c_places = take_places(c);
  workgroupBarrier();
  if thread == 0u {
    tile_start = reserve(atomicLoad(&kept_in_tile));
    let covered = min(groups.x * groups.y * TILE, parameters.length);
    if tile == 0u { atomicStore(&tally.unread, parameters.length - covered); }
  }
  workgroupBarrier();
  let start = min(tile_start, arrayLength(&output));
  store(a, a_places, start);
  store(b, b_places, start);
  store(c, c_places, start);
}

struct Four { items: array<Item, 4>, present: vec4<bool> }

fn load(indices: vec4u) -> Four {
  let i = min(indices, vec4u(parameters.length - 1u));
  let present = indices < vec4u(parameters.length);
  return Four(array(input[i.x], input[i.y], input[i.z], input[i.w]), present);
}

// Lanes that add together get neighbouring places, so their stores are contiguous too.
fn take_places(four: Four) -> vec4u {
  let item = four.items;
  let accepted = four.present & vec4(keep(item[0]), keep(item[1]), keep(item[2]), keep(item[3]));
  var places = vec4u(REJECTED);
  if accepted.x { places.x = atomicAdd(&kept_in_tile, 1u); }
  if accepted.y { places.y = atomicAdd(&kept_in_tile, 1u); }
  if accepted.z { places.z = atomicAdd(&kept_in_tile, 1u); }
  if accepted.w { places.w = atomicAdd(&kept_in_tile, 1u); }
  return places;
}

// The tile's one global atomic.
fn reserve(count: u32) -> u32 {
  let start = atomicAdd(&tally.kept, count);
  let room = arrayLength(&output) - min(start, arrayLength(&output));
  if count > room { atomicAdd(&tally.dropped, count - room); }
  return start;
}

fn store(four: Four, places: vec4u, start: u32) {
  let fits = places < vec4u(arrayLength(&output) - start);
  let slots = start + places;
  if fits.x { output[slots.x] = four.items[0]; }
  if fits.y { output[slots.y] = four.items[1]; }
  if fits.z { output[slots.z] = four.items[2]; }
  if fits.w { output[slots.w] = four.items[3]; }
}
