// The article's two schedulers, for any number of bounces: 64 threads a workgroup, a thread for
// every ray at every bounce, and 48 bytes of state that stay at the ray's id. The scan tests a
// flag; the queue holds ids and takes one global atomic per ray.

override QUEUED: bool;

struct State { origin: vec4f, direction: vec4f, throughput: vec4f }

@group(0) @binding(3) var<storage, read> incoming: array<u32>;
@group(0) @binding(4) var<storage, read_write> outgoing: array<u32>;
@group(0) @binding(5) var<storage, read_write> states: array<State>;
@group(0) @binding(7) var<storage, read_write> queue_lengths: array<atomic<u32>>;

@compute @workgroup_size(64)
fn first(@builtin(global_invocation_id) place: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let id = place.y * groups.x * 64u + place.x;
  if id >= parameters.rays { return; }
  var ray = camera_ray(id);
  if advance(&ray, id, 0u) {
    results[id] = vec4f(0.0, 0.0, 0.0, -1.0);
    pass_on(ray, id);
  } else {
    states[id] = State();
  }
}

@compute @workgroup_size(64)
fn later(@builtin(global_invocation_id) place: vec3u, @builtin(num_workgroups) groups: vec3u) {
  var id = place.y * groups.x * 64u + place.x;
  if QUEUED {
    if id >= atomicLoad(&queue_lengths[stage]) { return; }
    id = incoming[id];
  } else if id >= parameters.rays || states[id].origin.w == 0.0 {
    return;
  }
  let state = states[id];
  var ray = Ray(state.origin.xyz, state.direction.xyz, state.throughput.xyz);
  if advance(&ray, id, stage) {
    pass_on(ray, id);
  } else if !QUEUED && stage + 1u < parameters.bounces {
    states[id].origin.w = 0.0;
  }
}

fn pass_on(ray: Ray, id: u32) {
  states[id] = State(vec4f(ray.origin, 1.0), vec4f(ray.direction, 0.0), vec4f(ray.throughput, 0.0));
  if QUEUED { outgoing[atomicAdd(&queue_lengths[stage + 1u], 1u)] = id; }
}
