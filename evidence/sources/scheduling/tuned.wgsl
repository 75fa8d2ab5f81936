// The tuned queue. Only survivors are stored, and the state moves with the ray, so that every
// access is contiguous. Workgroups stride over the queue, however long it turns out.

override THREADS = 256u;
// A ray takes 28 bytes, not 40: its direction in steps of 2^-14 and its throughput as f16. That is
// exact in both scenes here, and would round in others.
override PACKED: bool;

// A plane of `parameters.rays` words for each word of a ray.
@group(0) @binding(3) var<storage, read> incoming: array<u32>;
@group(0) @binding(4) var<storage, read_write> outgoing: array<u32>;

@compute @workgroup_size(THREADS)
fn first(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  open_queues(0u, thread);
  for (var start = group.x * THREADS; start < parameters.rays; start += groups.x * THREADS) {
    let id = start + thread;
    var ray = camera_ray(id);
    let goes_on = id < parameters.rays && advance(&ray, id, 0u);
    pass_on(ray, id, goes_on, thread);
  }
}

@compute @workgroup_size(THREADS)
fn later(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  let waiting = open_queues(stage, thread);
  for (var start = group.x * THREADS; start < waiting; start += groups.x * THREADS) {
    let slot = start + thread;
    var ray: Ray;
    var id: u32;
    var goes_on = false;
    if slot < waiting {
      id = incoming[slot];
      ray = take(slot);
      goes_on = advance(&ray, id, stage);
    }
    if stage + 1u < parameters.bounces { pass_on(ray, id, goes_on, thread); }
  }
}

fn pass_on(ray: Ray, id: u32, goes_on: bool, thread: u32) {
  let slot = queue_slot(stage + 1u, goes_on, thread);
  if !goes_on { return; }
  outgoing[slot] = id;
  store(slot, 1u, bitcast<vec3u>(ray.origin));
  if PACKED {
    let direction = vec3u(round((ray.direction + 1.0) * 0x1p14f));
    let t = ray.throughput;
    let halves = vec3u(
      pack2x16float(vec2f(0.0, t.r)),
      pack2x16float(vec2f(0.0, t.g)),
      pack2x16float(vec2f(0.0, t.b)),
    );
    store(slot, 4u, direction | halves);
  } else {
    store(slot, 4u, bitcast<vec3u>(ray.direction));
    store(slot, 7u, bitcast<vec3u>(ray.throughput));
  }
}

fn take(slot: u32) -> Ray {
  let origin = bitcast<vec3f>(load(slot, 1u));
  let words = load(slot, 4u);
  if !PACKED { return Ray(origin, bitcast<vec3f>(words), bitcast<vec3f>(load(slot, 7u))); }
  let direction = vec3f(words & vec3u(0xffffu)) * 0x1p-14f - 1.0;
  let throughput = vec3f(
    unpack2x16float(words.r).y,
    unpack2x16float(words.g).y,
    unpack2x16float(words.b).y,
  );
  return Ray(origin, direction, throughput);
}

fn store(slot: u32, plane: u32, words: vec3u) {
  let places = slot + (plane + vec3u(0u, 1u, 2u)) * parameters.rays;
  outgoing[places.x] = words.x;
  outgoing[places.y] = words.y;
  outgoing[places.z] = words.z;
}

fn load(slot: u32, plane: u32) -> vec3u {
  let places = slot + (plane + vec3u(0u, 1u, 2u)) * parameters.rays;
  return vec3u(incoming[places.x], incoming[places.y], incoming[places.z]);
}
