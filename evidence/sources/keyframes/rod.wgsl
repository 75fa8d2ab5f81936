// The host interpolates: WGSL's sin may err by more than SLERP and NLERP differ on this track.
@group(0) @binding(0) var<uniform> rod_pose: vec4f;

@vertex
fn vertex_main(@location(0) corner: vec2f) -> @builtin(position) vec4f {
  return vec4f(rotate(rod_pose, vec3f(corner, 0.0)).xy, 0.5, 1.0);
}

@fragment
fn fragment_main() -> @location(0) vec4f {
  return vec4f(0.0, 1.0, 0.0, 1.0);
}
