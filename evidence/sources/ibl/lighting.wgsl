struct Lighting {
  constant: vec3f,
  // A column for each of x, y and z.
  linear: mat3x3f,
  albedo: vec3f,
  // What the cosine lobe leaves of a linear sky, 2/3.
  gain: f32,
}

@group(0) @binding(0) var<uniform> lighting: Lighting;

override size: f32;
override half_view: f32;
override blocker_x: f32;
override blocker_radius: f32;

// One triangle that covers the whole target.
@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(4.0 * vec2f(f32(index & 1u), f32(index >> 1u)) - 1.0, 0.5, 1.0);
}

@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let point = half_view * (2.0 * pixel.xy / size - 1.0) * vec2f(1.0, -1.0);
  let height_squared = 1.0 - dot(point, point);
  let from_blocker = point - vec2f(blocker_x, 0.0);
  if height_squared <= 0.0 || dot(from_blocker, from_blocker) < blocker_radius * blocker_radius {
    return vec4f(0.0, 0.0, 0.0, 1.0);
  }
  let normal = vec3f(point, sqrt(height_squared));
  let light = lighting.constant + lighting.gain * (lighting.linear * normal);
  return vec4f(lighting.albedo * light, 1.0);
}
