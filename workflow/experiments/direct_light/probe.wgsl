// The lamp-grid integral and two shadow rays, at the floor probe.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
@group(0) @binding(2) var<storage> lengths: array<f32>;

@compute @workgroup_size(LANES)
fn grids(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let share = lamp_grid_share(job.scene, PROBE, job.side << group.x, lane, LANES);
  let total = workgroup_sum(lane, vec4f(share));
  if lane == 0u { results[group.x] = albedo(FLOOR).x * total.x; }
}

@compute @workgroup_size(1)
fn segment(@builtin(global_invocation_id) id: vec3u) {
  results[id.x] = f32(unblocked(job.scene, PROBE.point, PROBE.normal, lengths[id.x]));
}
