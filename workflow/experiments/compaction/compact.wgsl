// Stream compaction: appends the items of `input` that `keep` accepts to `output`, in any order.
//
// To use it, change `Item`, `Parameters` and `keep`, clear `tally`, and dispatch
// min(ceil(length / TILE), 65535) workgroups; any other number above 0 is slower but as right.
// It needs no feature, only the default limits, and no workgroup ever waits for another.

alias Item = u32;

struct Parameters { length: u32, threshold: u32 }

fn keep(item: Item) -> bool {
  return (item >> 8u) < parameters.threshold;
}

// `kept` counts every accepted item. The last `dropped` of them found no room in `output`.
struct Tally { kept: atomic<u32>, dropped: atomic<u32> }

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> input: array<Item>;
@group(0) @binding(2) var<storage, read_write> output: array<Item>;
@group(0) @binding(3) var<storage, read_write> tally: Tally;

override THREADS = 256u;
const ITEMS_PER_THREAD = 12u;
override TILE = THREADS * ITEMS_PER_THREAD;

var<workgroup> staged: array<Item, TILE>;
var<workgroup> staged_count: atomic<u32>;
var<workgroup> output_start: u32;

@compute @workgroup_size(THREADS)
fn compact(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  let tiles = (parameters.length + TILE - 1u) / TILE;
  for (var tile = group.x; tile < tiles; tile += groups.x) {
    if thread == 0u { atomicStore(&staged_count, 0u); }
    var items: array<Item, ITEMS_PER_THREAD>;
    var accepted = 0u;
    for (var i = 0u; i < ITEMS_PER_THREAD; i++) {
      let index = tile * TILE + i * THREADS + thread;
      items[i] = input[min(index, parameters.length - 1u)];
      accepted |= u32(keep(items[i]) & (index < parameters.length)) << i;
    }
    workgroupBarrier();
    var slot = atomicAdd(&staged_count, countOneBits(accepted));
    for (var i = 0u; i < ITEMS_PER_THREAD; i++) {
      if (accepted & (1u << i)) != 0u { staged[slot] = items[i]; slot++; }
    }
    workgroupBarrier();
    let count = atomicLoad(&staged_count);
    if thread == 0u { output_start = atomicAdd(&tally.kept, count); }
    workgroupBarrier();
    let room = min(count, arrayLength(&output) - min(output_start, arrayLength(&output)));
    if thread == 0u && room < count { atomicAdd(&tally.dropped, count - room); }
    for (var i = thread; i < room; i += THREADS) { output[output_start + i] = staged[i]; }
  }
}
