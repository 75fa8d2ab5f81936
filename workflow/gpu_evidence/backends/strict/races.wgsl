// Shadow memory: who has accessed each part of a variable, and after how many barriers.
//
// An access leaves a stamp, whose bits are, from the top: workgroup, barriers passed, lane, site.
// Whichever of two accesses comes second finds the stamp of the first, so the order of the lanes
// does not matter. Every change is one atomic operation, so threads cannot miss each other.

@group(0) @binding(ge__SHADOW_BINDING) var<storage, read_write> ge__shadow: array<atomic<u32>>;

const ge__ONE_BARRIER = 1u << (ge__LANE_BITS + ge__SITE_BITS);
const ge__LANE_MASK = ge__ONE_BARRIER - (1u << ge__SITE_BITS);

// `stamp` lacks only the site. A clock stops `running` when a stamp has no room for its count.
struct ge__Clock { stamp: u32, workgroup_mask: u32, barrier_mask: u32, running: bool }

// Each kind of barrier orders only its own kind of memory.
var<private> ge__workgroup_clock: ge__Clock;
var<private> ge__storage_clock: ge__Clock;
var<private> ge__handle_clock: ge__Clock;

fn ge__new_clock(lane: u32, group: u32, groups: u32) -> ge__Clock {
  let spare_bits = countLeadingZeros(groups - 1u);
  let workgroup_mask = select(0xffffffffu << spare_bits, 0u, groups == 1u);
  let stamp = (group << spare_bits) | (lane << ge__SITE_BITS);
  let barrier_mask = ~(workgroup_mask | (ge__ONE_BARRIER - 1u));
  return ge__Clock(stamp, workgroup_mask, barrier_mask, spare_bits >= ge__LANE_BITS + ge__SITE_BITS);
}

fn ge__after_barrier(before: ge__Clock) -> ge__Clock {
  var clock = before;
  clock.running &= (clock.stamp & clock.barrier_mask) != clock.barrier_mask;
  clock.stamp += ge__ONE_BARRIER;
  return clock;
}

// `other` if nothing orders it against this invocation, and else zero.
fn ge__unordered(clock: ge__Clock, other: u32) -> u32 {
  let differs = other ^ clock.stamp;
  let other_workgroup = (differs & clock.workgroup_mask) != 0u;
  let other_lane = (differs & ge__LANE_MASK) != 0u;
  let no_barrier = (differs & clock.barrier_mask) == 0u;
  return select(0u, other, other_workgroup | (other_lane & no_barrier));
}

// Writes clash with each other, so one word for the last of them is enough.
fn ge__replace_last(clock: ge__Clock, at: u32, site: u32) -> u32 {
  return ge__unordered(clock, atomicExchange(&ge__shadow[at], clock.stamp | site));
}

fn ge__check_last(clock: ge__Clock, at: u32) -> u32 {
  return ge__unordered(clock, atomicLoad(&ge__shadow[at]));
}

// Other accesses form a set, of which two words keep the highest and the lowest invocation since
// the latest barrier. If anyone else is in the set, one of those two is someone else.
fn ge__join_set(clock: ge__Clock, at: u32, site: u32) {
  atomicMax(&ge__shadow[at], clock.stamp | site);
  atomicMax(&ge__shadow[at + 1u], ge__mirrored(clock, clock.stamp | site));
}

fn ge__check_set(clock: ge__Clock, at: u32) -> u32 {
  let highest = ge__check_last(clock, at);
  let lowest = ge__unordered(clock, ge__mirrored(clock, atomicLoad(&ge__shadow[at + 1u])));
  return ge__either(highest, lowest);
}

fn ge__mirrored(clock: ge__Clock, stamp: u32) -> u32 {
  return select(0u, stamp ^ (clock.workgroup_mask | ge__LANE_MASK), stamp != 0u);
}

fn ge__either(first: u32, second: u32) -> u32 {
  return select(second, first, first != 0u);
}

// A running workgroup borrows the shadow of its workgroup memory from a pool, so that the pool's
// size does not depend on the dispatch. The shadow starts with a lock for each slot.
var<workgroup> ge__borrowed: u32;
var<private> ge__workgroup_shadow: u32;

fn ge__borrow_slot(lane: u32, group: u32) {
  if lane == 0u {
    var slot = group % ge__SLOTS;
    while atomicExchange(&ge__shadow[slot], 1u) != 0u { slot = (slot + 1u) % ge__SLOTS; }
    ge__borrowed = slot;
  }
  ge__workgroup_shadow = ge__SLOTS + workgroupUniformLoad(&ge__borrowed) * ge__SLOT_WORDS;
  for (var word = lane; word < ge__SLOT_WORDS; word += ge__LANES) {
    atomicStore(&ge__shadow[ge__workgroup_shadow + word], 0u);
  }
  storageBarrier();
}

fn ge__return_slot(lane: u32) {
  storageBarrier();
  if lane == 0u { atomicStore(&ge__shadow[ge__borrowed], 0u); }
}
