// A 64-bit checksum of a multiset of words: two sums of hashes, so that order does not matter.
// Needs scramble.wgsl.

@group(0) @binding(7) var<storage, read_write> checksum: array<atomic<u32>, 2>;

fn checksum_of(word: u32) -> vec2u {
  return vec2u(scramble(word + 0x9e3779b9u), scramble(word ^ 0x7f4a7c15u));
}

fn add_to_checksum(part: vec2u) {
  atomicAdd(&checksum[0], part.x);
  atomicAdd(&checksum[1], part.y);
}
