// The reference image: the midpoint rule over the lamp, with a workgroup for each pixel.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> shares: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> faces: array<u32>;

override grid: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let pixel = pixel_view(job.scene, job.side, group.x);
  var share = 0.0;
  if pixel.face < LAMP { share = lamp_grid_share(job.scene, pixel.surface, grid, lane); }
  let rgb = pixel_radiance(pixel.face, share * f32(LANES));
  shares[group.x * LANES + lane] = vec4f(rgb, 1.0) / f32(LANES);
  if lane == 0u { faces[group.x] = pixel.face; }
}
