// Columns: tangent, bitangent and the unit normal. `frame * local` gives a world direction and
// `world * frame` a local one.
fn tangent_frame(normal: vec3f) -> mat3x3f {
  let axis = select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), abs(normal.z) >= 0.9);
  let tangent = normalize(cross(axis, normal));
  return mat3x3f(tangent, cross(normal, tangent), normal);
}

// Cosine and sine of a share of a full turn, from 0 to 1. WGSL bounds their error only on
// [-pi, pi] and only to 2^-11, hence the shift by half a turn and the normalisation.
fn on_circle(turns: f32) -> vec2f {
  let angle = 6.283185307179586 * (turns - 0.5);
  return -normalize(vec2f(cos(angle), sin(angle)));
}

// A direction with the density cos / pi about the unit normal, from two uniforms in (0, 1).
fn cosine_direction(normal: vec3f, u: f32, v: f32) -> vec3f {
  return tangent_frame(normal) * vec3f(sqrt(u) * on_circle(v), sqrt(1.0 - u));
}
