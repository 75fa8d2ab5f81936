const LANES = 256u;

var<workgroup> partial_sums: array<vec4f, LANES>;

// Adds in pairs, so that each value meets only 8 roundings. Every lane calls it, once.
fn workgroup_sum(lane: u32, value: vec4f) -> vec4f {
  partial_sums[lane] = value;
  for (var stride = LANES / 2u; stride > 0u; stride /= 2u) {
    workgroupBarrier();
    if lane < stride { partial_sums[lane] += partial_sums[lane + stride]; }
  }
  workgroupBarrier();
  return partial_sums[0];
}
