// The reference image: the midpoint rule over the lamp, with a workgroup for each pixel.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> faces: array<u32>;
@group(0) @binding(2) var<storage, read_write> image: array<array<f32, 3>>;

override grid: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let pixel = pixel_view(job.scene, job.side, group.x);
  var share = 0.0;
  if pixel.face < LAMP { share = lamp_grid_share(job.scene, pixel.surface, grid, lane, LANES); }
  let total = workgroup_sum(lane, vec4f(share));
  if lane == 0u {
    faces[group.x] = pixel.face;
    image[group.x] = pixel_radiance(pixel.face, total.x);
  }
}
