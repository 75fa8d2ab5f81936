// The lamp-grid integral and two shadow rays, at the floor probe.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> shares: array<vec4f>;
@group(0) @binding(2) var<storage> lengths: array<f32>;
@group(0) @binding(3) var<storage, read_write> visible: array<u32>;

// Each workgroup's grid is twice as fine as the one before.
@compute @workgroup_size(LANES)
fn grids(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let share = lamp_grid_share(job.scene, PROBE, job.side << group.x, lane);
  shares[group.x * LANES + lane] = vec4f(albedo(FLOOR) * share, 0.0);
}

@compute @workgroup_size(1)
fn segment(@builtin(global_invocation_id) id: vec3u) {
  visible[id.x] = u32(unblocked(job.scene, PROBE.point, PROBE.normal, lengths[id.x]));
}
