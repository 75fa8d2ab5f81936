struct Slots {
  joints: vec2u,
  weights: vec2f,
}

// Points are vec4f because an array of vec3f has a 16-byte stride as well.
@group(0) @binding(0) var<storage> points: array<vec4f>;
@group(0) @binding(1) var<storage> slots: array<Slots>;
@group(0) @binding(2) var<storage> palette: array<mat4x4f>;
@group(0) @binding(3) var<storage, read_write> posed: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&points) {
    return;
  }
  let point = points[id.x];
  let slot = slots[id.x];
  posed[id.x] = slot.weights.x * (palette[slot.joints.x] * point)
    + slot.weights.y * (palette[slot.joints.y] * point);
}
