// A random stream per thread: O'Neill's PCG with 32 bits of state (RXS-M-XS). Each stream has an
// increment of its own, so that no two threads walk along the same sequence.
struct Random { state: u32, increment: u32 }

// Stream `index` (below 2^31) of the family `seed`.
fn random_stream(seed: u32, index: u32) -> Random {
  let key = pcg_output(seed * 747796405u + 2891336453u);
  return Random(pcg_output((index + key) * 747796405u + 2891336453u), 2u * (index ^ key) + 1u);
}

fn pcg_output(state: u32) -> u32 {
  let mixed = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
  return (mixed >> 22u) ^ mixed;
}

fn random_word(random: ptr<function, Random>) -> u32 {
  (*random).state = (*random).state * 747796405u + (*random).increment;
  return pcg_output((*random).state);
}

// Exact in f32, never 0 and never 1. With more than 23 bits it could round to 1.
fn uniform_from_word(word: u32) -> f32 {
  return (f32(word >> 9u) + 0.5) * 0x1p-23f;
}

fn random_uniform(random: ptr<function, Random>) -> f32 {
  return uniform_from_word(random_word(random));
}

fn random_pair(random: ptr<function, Random>) -> vec2f {
  let first = random_uniform(random);
  return vec2f(first, random_uniform(random));
}
