struct Interpolated {
  @builtin(position) position: vec4f,
  @location(0) colour: vec3f,
}

@vertex
fn vertex_main(@location(0) position: vec2f, @location(1) colour: vec3f) -> Interpolated {
  return Interpolated(vec4f(position.x, position.y, 0.5, 1.0), colour);
}

@fragment
fn fragment_main(fragment: Interpolated) -> @location(0) vec4f {
  return vec4f(srgb(fragment.colour), 1.0);
}
