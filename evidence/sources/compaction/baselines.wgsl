// What compact.wgsl is timed against. Joined after it, for its bindings and `keep`.

const BASELINE_THREADS = 256u;

// The article's way: one global atomic for every kept item.
@compute @workgroup_size(BASELINE_THREADS)
fn atomic_per_item(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  let i = id.y * groups.x * BASELINE_THREADS + id.x;
  if i < parameters.length && keep(input[i]) { output[atomicAdd(&tally.kept, 1u)] = input[i]; }
}

@group(0) @binding(4) var<storage, read> copy_source: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> copy_destination: array<vec4u>;

// The speed of memory: 16 bytes in and out per thread, and nothing else.
@compute @workgroup_size(BASELINE_THREADS)
fn copy(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = id.y * groups.x * BASELINE_THREADS + id.x;
  if i < arrayLength(&copy_destination) { copy_destination[i] = copy_source[i]; }
}
