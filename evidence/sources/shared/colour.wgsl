// The sRGB curve, for values from 0 to 1.
fn srgb(linear: vec3f) -> vec3f {
  // WGSL leaves pow undefined at 0, so the branch that is not taken is kept away from it.
  let curve = 1.055 * pow(max(linear, vec3f(0.0031308)), vec3f(1.0 / 2.4)) - 0.055;
  return select(curve, 12.92 * linear, linear <= vec3f(0.0031308));
}
