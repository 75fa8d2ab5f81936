// Images of the box, one per workgroup row, with a random stream for each pixel.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> faces: array<u32>;
@group(0) @binding(2) var<storage, read_write> estimate_pairs: array<u32>;
@group(0) @binding(3) var<storage, read_write> first_image: array<vec4f>;

@compute @workgroup_size(64)
fn render(@builtin(global_invocation_id) id: vec3u) {
  let pixels = job.side * job.side;
  if 2u * id.x >= pixels { return; }
  var pair: vec2f;
  for (var member = 0u; member < 2u; member++) {
    let index = 2u * id.x + member;
    let pixel = pixel_view(job.scene, job.side, index);
    var random = random_stream(job.seed + id.y, index);
    var sum = 0.0;
    for (var left = select(0u, job.rounds, pixel.face < LAMP); left > 0u; left--) {
      let first = random_pair(&random);
      sum += estimate(job.scene, pixel.surface, job.estimator, first, random_pair(&random));
    }
    let mean = sum / f32(job.rounds);
    pair = vec2f(pair.y, mean);
    faces[id.y * pixels + index] = pixel.face;
    if id.y == 0u { first_image[index] = vec4f(pixel_radiance(pixel.face, mean), 1.0); }
  }
  // Half floats halve the record, and add under 1% to the least noisy image's squared error.
  estimate_pairs[id.y * pixels / 2u + id.x] = pack2x16float(pair);
}
