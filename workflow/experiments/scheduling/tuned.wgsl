// The tuned queue. Only survivors are stored, 40 bytes each, and the state moves with the ray, so
// that every access is contiguous. Workgroups stride over the queue, however long it turns out.

override THREADS = 256u;

// Five planes of `parameters.rays` pairs each.
@group(0) @binding(3) var<storage, read> incoming: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> outgoing: array<vec2u>;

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
      let last = incoming[slot + 4u * parameters.rays];
      let a = bitcast<vec4f>(vec4u(incoming[slot], incoming[slot + parameters.rays]));
      let b = bitcast<vec4f>(
        vec4u(incoming[slot + 2u * parameters.rays], incoming[slot + 3u * parameters.rays]));
      ray = Ray(a.xyz, b.xyz, vec3f(a.w, b.w, bitcast<f32>(last.x)));
      id = last.y;
      goes_on = advance(&ray, id, stage);
    }
    if stage + 1u < parameters.bounces { pass_on(ray, id, goes_on, thread); }
  }
}

fn pass_on(ray: Ray, id: u32, goes_on: bool, thread: u32) {
  let slot = queue_slot(stage + 1u, goes_on, thread);
  if goes_on {
    let a = bitcast<vec4u>(vec4f(ray.origin, ray.throughput.x));
    let b = bitcast<vec4u>(vec4f(ray.direction, ray.throughput.y));
    outgoing[slot] = a.xy;
    outgoing[slot + parameters.rays] = a.zw;
    outgoing[slot + 2u * parameters.rays] = b.xy;
    outgoing[slot + 3u * parameters.rays] = b.zw;
    outgoing[slot + 4u * parameters.rays] = vec2u(bitcast<u32>(ray.throughput.z), id);
  }
}
