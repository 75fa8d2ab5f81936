// Turns a point by a unit XYZW quaternion.
fn rotate(pose: vec4f, point: vec3f) -> vec3f {
  let twice_cross = 2.0 * cross(pose.xyz, point);
  return point + pose.w * twice_cross + cross(pose.xyz, twice_cross);
}
