struct Interpolated {
  @builtin(position) position: vec4f,
  @location(0) colour: vec3f,
}

@vertex
fn vertex_main(
  @location(0) corner: vec2f,
  @location(1) offset_and_scale: vec4f,
  @location(2) colour: vec4f,
) -> Interpolated {
  let position = corner * offset_and_scale.zw + offset_and_scale.xy;
  return Interpolated(vec4f(position, 0.5, 1.0), colour.rgb);
}

@fragment
fn fragment_main(fragment: Interpolated) -> @location(0) vec4f {
  return vec4f(srgb(fragment.colour), 1.0);
}
