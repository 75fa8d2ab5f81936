// Hands out queue slots with one global atomic per workgroup. Every thread of a workgroup must
// make the same calls: `open_queues` once, then `queue_slot` any number of times.

// One for each queue, cleared by the host.
@group(0) @binding(7) var<storage, read_write> queue_lengths: array<atomic<u32>>;

var<workgroup> joining: atomic<u32>;
var<workgroup> broadcast: u32;

// Returns the length of `source`, which an earlier dispatch has filled.
fn open_queues(source: u32, thread: u32) -> u32 {
  if thread == 0u {
    atomicStore(&joining, 0u);
    broadcast = atomicLoad(&queue_lengths[source]);
  }
  return workgroupUniformLoad(&broadcast);
}

// The slot means nothing to a thread that does not join.
fn queue_slot(queue: u32, joins: bool, thread: u32) -> u32 {
  var place = 0u;
  if joins { place = atomicAdd(&joining, 1u); }
  workgroupBarrier();
  if thread == 0u {
    let count = atomicExchange(&joining, 0u);
    if count > 0u { broadcast = atomicAdd(&queue_lengths[queue], count); }
  }
  workgroupBarrier();
  return broadcast + place;
}
