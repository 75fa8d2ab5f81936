// What the schedulers share. A scene supplies `camera_ray`, `bounce` and `colour`.

struct Parameters { rays: u32, width: u32, bounces: u32, survival: u32, work: u32 }
struct Ray { origin: vec3f, direction: vec3f, throughput: vec3f }

@group(0) @binding(0) var<uniform> parameters: Parameters;
// The bounce that this dispatch computes, from 0.
@group(0) @binding(1) var<uniform> stage: u32;
// The colour and the number of bounces survived, by ray id.
@group(0) @binding(2) var<storage, read_write> results: array<vec4f>;

// Takes the ray through one bounce. Returns whether it needs another, or else writes its result.
fn advance(ray: ptr<function, Ray>, id: u32, depth: u32) -> bool {
  let survived = bounce(ray, id, depth);
  if survived && depth + 1u < parameters.bounces { return true; }
  results[id] = vec4f(colour(*ray), f32(depth + u32(survived)));
  return false;
}
