// Carries a timestamp where the timed work starts or ends outside a pass.
// The pass needs a dispatch, because Metal gives an empty one no timestamps.

@group(0) @binding(0) var<storage, read_write> word: u32;

// It never writes, as there is one workgroup. The compiler cannot know that, and keeps the binding.
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
  if group.x == 1u { word = 0u; }
}
