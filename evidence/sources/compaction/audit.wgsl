// Poisons an output before a run and reduces it to a few words afterwards.

const POISON = 0xffffffffu;

// Adds its place to each word, which makes the checksum tell their order.
override IN_ORDER = false;

struct Damage { holes: atomic<u32>, strays: atomic<u32> }

@group(0) @binding(0) var<storage, read_write> output: array<u32>;
// The first word is `kept`, the second `dropped`.
@group(0) @binding(1) var<storage, read> tally: vec2u;
@group(0) @binding(2) var<storage, read_write> damage: Damage;

@compute @workgroup_size(64)
fn poison(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  for (var i = id.x; i < arrayLength(&output); i += groups.x * 64u) { output[i] = POISON; }
}

// Holes are poisoned words among those that the tally claims; strays are writes behind them.
@compute @workgroup_size(64)
fn audit(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  var sum = vec2u();
  var holes = 0u;
  var strays = 0u;
  for (var i = id.x; i < arrayLength(&output); i += groups.x * 64u) {
    let word = output[i];
    if i < tally.x - tally.y {
      sum += checksum_of(word + select(0u, i, IN_ORDER));
      holes += u32(word == POISON);
    } else {
      strays += u32(word != POISON);
    }
  }
  add_to_checksum(sum);
  if holes > 0u { atomicAdd(&damage.holes, holes); }
  if strays > 0u { atomicAdd(&damage.strays, strays); }
}
