// Stream compaction that keeps the order, in one pass over the input.
//
// To use it, change `Parameters` and `keep`. With tiles = ceil(length / TILE), give `progress`
// 2 + tiles words, and pad `input` to a multiple of four words. Dispatch 1 + tiles / THREADS
// workgroups of `reset`, then at least ceil(tiles / MOST_TURNS) of `compact`, and enough to fill
// the GPU. `length` must be under 2^30. It needs no feature and only the default limits.
//
// A tile learns where its items go by looking back over the counts of earlier tiles (Merrill and
// Garland, 2016). WebGPU does not promise that another workgroup ever runs, so after MOST_LOOKS a
// thread counts the missing tile itself (Smith, Levien and Owens, 2025).

struct Parameters { length: u32, threshold: u32 }

fn keep(items: vec4u) -> vec4<bool> {
  return (items >> vec4u(8u)) < vec4u(parameters.threshold);
}

// `kept` counts every accepted item; the last `dropped` of them found no room in `output`.
// `unread` items were never looked at, because too few workgroups were dispatched.
struct Tally { kept: u32, dropped: u32, unread: u32 }

// A tile's state is a flag and a count in one word, because WGSL's atomics order nothing else.
struct Progress { next_tile: atomic<u32>, states: array<atomic<u32>> }
const OWN_COUNT = 1u << 30u;
const RUNNING_COUNT = 2u << 30u;

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> input: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> output: array<u32>;
@group(0) @binding(3) var<storage, read_write> tally: Tally;
@group(0) @binding(4) var<storage, read_write> progress: Progress;

const THREADS = 256u;
const TILE = 12u * THREADS;
// Room for a whole tile would leave too few workgroups running side by side.
const STAGE = 7u * THREADS;
const NONE = 0xffffffffu;
const END_MARK = 0x80000000u;
override MOST_TURNS = 64u;
// So many looks take about as long as counting the tile.
override MOST_LOOKS = 1024u;
override WINDOW = 128u;

var<workgroup> ticket: u32;
// Sixteen rows of the threads' counts, and one of their sums. A spare column spreads the banks.
var<workgroup> counts: array<array<u32, 17>, 17>;
var<workgroup> thirds: vec3u;
var<workgroup> kept_in_tile: u32;
var<workgroup> staged: array<u32, STAGE>;
var<workgroup> nearest: atomic<u32>;
var<workgroup> kept_before: atomic<u32>;
var<workgroup> reached: bool;

@compute @workgroup_size(THREADS)
fn reset(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&progress.states) { atomicStore(&progress.states[id.x], 0u); }
  if id.x == 0u {
    atomicStore(&progress.next_tile, 0u);
    tally = Tally();
  }
}

// A tile is written out one turn after it was counted. By then the earlier tiles have been counted
// too, so the look back hardly ever waits.
@compute @workgroup_size(THREADS)
fn compact(@builtin(local_invocation_index) thread: u32, @builtin(num_workgroups) groups: vec3u) {
  let covered = min(groups.x * MOST_TURNS, (parameters.length + TILE - 1u) / TILE);
  if thread == 0u { ticket = claim(0u); }
  var waiting = Counted(NONE, 0u);
  var late_places = 0u;
  for (var turn = 1u; ; turn++) {
    let tile = workgroupUniformLoad(&ticket);
    if tile >= covered { break; }
    let first = tile * 3u * THREADS + thread;
    let a = load(first);
    let b = load(first + THREADS);
    let c = load(first + 2u * THREADS);
    let in_thirds = scan(thread, countOneBits(vec3u(a.kept, b.kept, c.kept)));
    let kept = workgroupUniformLoad(&kept_in_tile);
    var next = NONE;
    if thread == 0u {
      atomicMax(&progress.states[tile], OWN_COUNT | kept);
      next = claim(turn);
    }
    if waiting.tile != NONE { finish(thread, waiting, late_places, covered); }
    let places = in_thirds + thirds;
    stage(a, b, c, places);
    late_places = places.y | (places.z << 16u) | END_MARK;
    waiting = Counted(tile, kept);
    if thread == 0u { ticket = next; }
  }
  if waiting.tile != NONE { finish(thread, waiting, late_places, covered); }
}

struct Counted { tile: u32, kept: u32 }

fn claim(turns_taken: u32) -> u32 {
  if turns_taken == MOST_TURNS { return NONE; }
  return atomicAdd(&progress.next_tile, 1u);
}

// `kept` has a bit for each item.
struct Four { items: vec4u, kept: u32 }

fn load(index: u32) -> Four {
  let items = input[min(index, (parameters.length - 1u) / 4u)];
  let bits = select(vec4u(), vec4u(1u, 2u, 4u, 8u), keep(items));
  let present = min(parameters.length - min(4u * index, parameters.length), 4u);
  return Four(items, (bits.x | bits.y | bits.z | bits.w) & ((1u << present) - 1u));
}

// Three exclusive prefix sums over the workgroup, in one word: each is under 1,024. Few threads do
// the work, because integer instructions are what this kernel runs out of first.
fn scan(thread: u32, own: vec3u) -> vec3u {
  let shifts = vec3u(0u, 10u, 20u);
  let row = thread / 16u;
  let column = thread % 16u;
  counts[row][column] = dot(own << shifts, vec3u(1u));
  workgroupBarrier();
  if row == 0u { counts[16][column] = scan_row(column); }
  workgroupBarrier();
  if thread == 0u { scan_row(16u); }
  workgroupBarrier();
  let before = (vec3u(counts[row][column] + counts[16][row]) >> shifts) & vec3u(1023u);
  if thread == THREADS - 1u {
    let sums = before + own;
    thirds = vec3u(0u, sums.x, sums.x + sums.y);
    kept_in_tile = thirds.z + sums.z;
  }
  return before;
}

// Spelt out, because wgpu puts a guard into every loop, which keeps it from being unrolled.
fn scan_row(row: u32) -> u32 {
  return scan_four(row, 12u, scan_four(row, 8u, scan_four(row, 4u, scan_four(row, 0u, 0u))));
}

fn scan_four(row: u32, column: u32, before: u32) -> u32 {
  let i = column + vec4u(0u, 1u, 2u, 3u);
  let own = vec4u(counts[row][i.x], counts[row][i.y], counts[row][i.z], counts[row][i.w]);
  counts[row][i.x] = before;
  counts[row][i.y] = before + own.x;
  counts[row][i.z] = before + own.x + own.y;
  counts[row][i.w] = before + own.x + own.y + own.z;
  return before + own.x + own.y + own.z + own.w;
}

fn stage(a: Four, b: Four, c: Four, places: vec3u) {
  stage_four(a, places.x);
  stage_four(b, places.y);
  stage_four(c, places.z);
}

fn stage_four(four: Four, start: u32) {
  var place = start;
  if (four.kept & 1u) != 0u { put(four.items.x, &place); }
  if (four.kept & 2u) != 0u { put(four.items.y, &place); }
  if (four.kept & 4u) != 0u { put(four.items.z, &place); }
  if (four.kept & 8u) != 0u { put(four.items.w, &place); }
}

fn put(item: u32, place: ptr<function, u32>) {
  if *place < STAGE { staged[*place] = item; }
  *place += 1u;
}

// Items that found no room on the stage are read again. They lie in the tile's last two thirds, and
// `late_places` has this thread's place in each, in 16 bits. Measure after any edit here: with a
// loop of two fixed turns, wgpu's kernel took 16% longer on an H100, even where that never ran.
fn finish(thread: u32, counted: Counted, late_places: u32, covered: u32) {
  let start = settle(thread, counted, covered);
  write_out(thread, start, min(counted.kept, STAGE));
  if counted.kept > STAGE {
    var index = counted.tile * 3u * THREADS + thread;
    for (var places = late_places; places != 0u; places >>= 16u) {
      index += THREADS;
      var place = places & 0x7fffu;
      var four = load(index);
      for (; four.kept != 0u; four.kept >>= 1u) {
        if (four.kept & 1u) != 0u {
          if place >= STAGE && start + place < arrayLength(&output) {
            output[start + place] = four.items.x;
          }
          place++;
        }
        four.items = four.items.yzwx;
      }
    }
  }
}

// Finds where a tile's items start in the output, and tells later tiles where they end.
fn settle(thread: u32, counted: Counted, covered: u32) -> u32 {
  let start = look_back(thread, counted.tile);
  let end = start + counted.kept;
  if thread == 0u {
    atomicMax(&progress.states[counted.tile], RUNNING_COUNT | end);
    if counted.tile == covered - 1u {
      let unread = parameters.length - min(covered * TILE, parameters.length);
      tally = Tally(end, end - min(end, arrayLength(&output)), unread);
    }
  }
  return start;
}

fn write_out(thread: u32, start: u32, count: u32) {
  let end = min(start + count, arrayLength(&output));
  for (var slot = start + thread; slot < end; slot += THREADS) {
    output[slot] = staged[slot - start];
  }
  workgroupBarrier();
}

// Adds the counts of earlier tiles, a window at a time, as far as the nearest running count.
fn look_back(thread: u32, tile: u32) -> u32 {
  let looks = thread < WINDOW;
  let nearness = WINDOW - thread;
  if thread == 0u {
    atomicStore(&nearest, 0u);
    atomicStore(&kept_before, 0u);
  }
  workgroupBarrier();
  for (var end = tile; ; end -= WINDOW) {
    var state = RUNNING_COUNT;
    if looks {
      if thread < end { state = state_of(end - 1u - thread); }
      if state >= RUNNING_COUNT { atomicMax(&nearest, nearness); }
    }
    workgroupBarrier();
    if looks {
      let limit = atomicLoad(&nearest);
      if nearness >= limit { atomicAdd(&kept_before, state % OWN_COUNT); }
      if thread == 0u { reached = limit > 0u; }
    }
    if workgroupUniformLoad(&reached) { break; }
  }
  return atomicLoad(&kept_before);
}

fn state_of(tile: u32) -> u32 {
  for (var look = 0u; look < MOST_LOOKS; look++) {
    let state = atomicLoad(&progress.states[tile]);
    if state != 0u { return state; }
  }
  var kept = 0u;
  let first = tile * 3u * THREADS;
  for (var i = first; i < first + 3u * THREADS; i++) { kept += countOneBits(load(i).kept); }
  atomicMax(&progress.states[tile], OWN_COUNT | kept);
  return OWN_COUNT | kept;
}
