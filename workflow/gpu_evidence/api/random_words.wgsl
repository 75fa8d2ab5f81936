struct Recipe { key: u32, count: u32 }

@group(0) @binding(0) var<uniform> recipe: Recipe;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  for (var i = id.x; i < recipe.count; i += groups.x * 256u) {
    let state = (i + recipe.key) * 747796405u + 2891336453u;
    let mixed = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    words[i] = (mixed >> 22u) ^ mixed;
  }
}
