// Copies the words of a frame that differ from the first frame's, and marks all others.

@group(0) @binding(0) var first_colour: texture_2d<f32>;
@group(0) @binding(1) var first_auxiliary: texture_2d<f32>;
@group(0) @binding(2) var first_depth: texture_depth_2d;
@group(0) @binding(3) var later_colour: texture_2d<f32>;
@group(0) @binding(4) var later_auxiliary: texture_2d<f32>;
@group(0) @binding(5) var later_depth: texture_depth_2d;
@group(0) @binding(6) var<storage, read_write> planes: array<u32>;

override unchanged: u32;

fn words(colour: vec4f, auxiliary: vec4f, depth: f32) -> array<u32, 6> {
  let bits = bitcast<vec4u>(auxiliary);
  return array(pack4x8unorm(colour), bits.x, bits.y, bits.z, bits.w, bitcast<u32>(depth));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var first = words(
    textureLoad(first_colour, id.xy, 0),
    textureLoad(first_auxiliary, id.xy, 0),
    textureLoad(first_depth, id.xy, 0),
  );
  var later = words(
    textureLoad(later_colour, id.xy, 0),
    textureLoad(later_auxiliary, id.xy, 0),
    textureLoad(later_depth, id.xy, 0),
  );
  let size = textureDimensions(first_colour);
  for (var plane = 0u; plane < 6u; plane++) {
    let word = select(later[plane], unchanged, later[plane] == first[plane]);
    planes[(plane * size.y + id.y) * size.x + id.x] = word;
  }
}
