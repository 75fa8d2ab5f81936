// Two stages over two mirrors. The pass boundary between them is the only synchronisation.

struct Parameters { rays: u32, capacity: u32, permuted: u32, fault: u32 }
struct State { origin: vec4f, direction: vec4f, throughput: vec4f }
struct Counters {
  count: atomic<u32>,
  overflow: atomic<u32>,
  processed: atomic<u32>,
  invalid: atomic<u32>,
  tail: atomic<u32>,
  second: atomic<u32>,
}

const WIDTH = 128u;
const STRIDE = 4099u;
const PENDING = vec4f(0.0, 0.0, 0.0, -1.0);
const FAULT_TAIL = 1u;
const FAULT_SLOT = 2u;

override use_queue: bool;

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage> order: array<u32>;
@group(0) @binding(2) var<storage> materials: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> states: array<State>;
@group(0) @binding(4) var<storage, read_write> queue: array<u32>;
@group(0) @binding(5) var<storage, read_write> counters: Counters;
@group(0) @binding(6) var<storage, read_write> results: array<vec4f>;

@compute @workgroup_size(64)
fn first_stage(@builtin(global_invocation_id) thread: vec3u) {
  let i = thread.x;
  if i >= parameters.rays {
    if parameters.fault == FAULT_TAIL {
      results[i] = vec4f(9.0);
      atomicAdd(&counters.tail, 1u);
    }
    return;
  }
  let id = order[i];
  let bounce = first_mirror(camera_origin(id, WIDTH), VIEW);
  if !bounce.hit {
    states[id] = State();
    results[id] = vec4f(vec3f(sky(VIEW)), 0.0);
    return;
  }
  let address = select(id, id * STRIDE % parameters.rays, parameters.permuted == 1u);
  states[id] = State(vec4f(bounce.origin, 1.0), vec4f(bounce.direction, 0.0), materials[address]);
  results[id] = PENDING;
  // The scan counts too, so that the two modes differ only in the queue itself.
  let slot = atomicAdd(&counters.count, 1u);
  if use_queue {
    if slot < parameters.capacity {
      queue[slot] = id;
    } else {
      atomicAdd(&counters.overflow, 1u);
    }
  }
}

@compute @workgroup_size(64)
fn second_stage(@builtin(global_invocation_id) thread: vec3u) {
  let i = thread.x;
  if use_queue {
    if i < min(atomicLoad(&counters.count), parameters.capacity) {
      continue_ray(queue[i], i);
    }
  } else if i < parameters.rays && is_active(order[i]) {
    continue_ray(order[i], i);
  }
}

fn is_active(id: u32) -> bool {
  return states[id].origin.w == 1.0;
}

fn continue_ray(id: u32, slot: u32) {
  if id >= parameters.rays || !is_active(id) {
    atomicAdd(&counters.invalid, 1u);
    return;
  }
  atomicAdd(&counters.processed, 1u);
  let state = states[id];
  let bounce = second_mirror(state.origin.xyz, state.direction.xyz);
  var result = vec4f(state.throughput.rgb * sky(state.direction.xyz), 1.0);
  if bounce.hit {
    atomicAdd(&counters.second, 1u);
    result = vec4f(state.throughput.rgb * SECOND_REFLECTANCE * sky(bounce.direction), 2.0);
  }
  results[select(id, slot, parameters.fault == FAULT_SLOT)] = result;
}
