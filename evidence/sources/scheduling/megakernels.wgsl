// Schedulers that keep a ray in registers from the camera to its end.

const THREADS = 256u;

// One ray a thread. A lane whose ray has ended waits for the longest ray beside it.
@compute @workgroup_size(THREADS)
fn megakernel(@builtin(global_invocation_id) place: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let id = place.y * groups.x * THREADS + place.x;
  if id >= parameters.rays { return; }
  var ray = camera_ray(id);
  for (var depth = 0u; advance(&ray, id, depth); depth++) {}
}

var<workgroup> next_id: atomic<u32>;

// A lane whose ray has ended takes the next one of its workgroup's share, within the same loop.
@compute @workgroup_size(THREADS)
fn refill(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  let share = THREADS * ((parameters.rays - 1u) / (groups.x * THREADS) + 1u);
  let end = min((group.x + 1u) * share, parameters.rays);
  if thread == 0u { atomicStore(&next_id, group.x * share + THREADS); }
  workgroupBarrier();
  var id = group.x * share + thread;
  var ray = camera_ray(id);
  var depth = 0u;
  while id < end {
    if advance(&ray, id, depth) {
      depth++;
    } else {
      id = atomicAdd(&next_id, 1u);
      ray = camera_ray(id);
      depth = 0u;
    }
  }
}
