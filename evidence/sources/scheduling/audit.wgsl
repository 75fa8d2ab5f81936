// The checksum of every `step`-th result, rounded to 2^-18 and tied to its ray's id.

struct Selection { rays: u32, step: u32 }

@group(0) @binding(0) var<uniform> selection: Selection;
@group(0) @binding(2) var<storage, read> results: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) place: vec3u, @builtin(num_workgroups) groups: vec3u) {
  var sum = vec2u();
  let stride = groups.x * 64u * selection.step;
  for (var id = place.x * selection.step; id < selection.rays; id += stride) {
    let fixed = bitcast<vec4u>(vec4i(round(results[id] * 0x1p18f)));
    let colour = scramble(scramble(scramble(id) ^ fixed.x) ^ fixed.y) ^ fixed.z;
    sum += checksum_of(scramble(colour) ^ fixed.w);
  }
  add_to_checksum(sum);
}
