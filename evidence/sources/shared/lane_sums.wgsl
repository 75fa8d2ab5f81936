// Adds up each run of 256 values. A pass of its own, because software adapters are very slow
// to compile and run workgroup barriers.

@group(0) @binding(0) var<storage> shares: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> totals: array<vec4f>;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&totals) { return; }
  // In two levels, so that a value meets at most 30 roundings.
  var total = vec4f(0.0);
  for (var start = 256u * id.x; start < 256u * (id.x + 1u); start += 16u) {
    var part = vec4f(0.0);
    for (var lane = start; lane < start + 16u; lane++) { part += shares[lane]; }
    total += part;
  }
  totals[id.x] = total;
}
