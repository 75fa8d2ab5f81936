struct Object {
  matrix: mat4x4f,
  id: f32,
}

@group(0) @binding(0) var<uniform> object: Object;
@group(0) @binding(1) var texels: texture_2d<f32>;
@group(0) @binding(2) var nearest: sampler;

struct Interpolated {
  @builtin(position) position: vec4f,
  @location(0) @interpolate(perspective) uv: vec2f,
}

struct Attachments {
  @location(0) colour: vec4f,
  @location(1) auxiliary: vec4f,
}

@vertex
fn vertex_main(@location(0) position: vec3f, @location(1) uv: vec2f) -> Interpolated {
  return Interpolated(object.matrix * vec4f(position, 1.0), uv);
}

@fragment
fn fragment_main(fragment: Interpolated) -> Attachments {
  let texel = textureSample(texels, nearest, fragment.uv).rgb;
  return Attachments(vec4f(srgb(texel), 1.0), vec4f(fragment.uv, fragment.position.z, object.id));
}
