// One small test each for geometry, material and output.

struct Question { eye: vec3f, albedo: f32, forward: vec3f, linear: f32 }

@group(0) @binding(0) var<uniform> question: Question;
@group(0) @binding(1) var<storage, read_write> answers: array<f32, 3>;

override furnace_cells: u32;
const PI = 3.141592653589793;

// To the unit sphere, for a ray from outside that hits it.
fn sphere_distance(origin: vec3f, direction: vec3f) -> f32 {
  let nearest = -dot(origin, direction);
  return nearest - sqrt(nearest * nearest - dot(origin, origin) + 1.0);
}

fn lambert(reflectance: f32) -> f32 {
  return reflectance / PI;
}

fn encode(linear: f32) -> f32 {
  return floor(255.0 * srgb(vec3f(linear)).x + 0.5);
}

@compute @workgroup_size(1)
fn main() {
  var reflected = 0.0;
  for (var cell = 0u; cell < furnace_cells; cell++) {
    reflected += lambert(question.albedo) * (f32(cell) + 0.5) / f32(furnace_cells);
  }
  answers[0] = sphere_distance(question.eye, question.forward);
  answers[1] = 2.0 * PI * reflected / f32(furnace_cells);
  answers[2] = encode(question.linear);
}
