// Rounds at the floor probe from given random words, so that the CPU can repeat them.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> shares: array<vec4f>;
@group(0) @binding(2) var<storage> words: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> first_rounds: array<f32>;

// A long running sum in f32 would err by more than the light estimator's noise.
const ROUNDS_PER_LANE = 16u;

fn uniform_pair(index: u32) -> vec2f {
  return vec2f(uniform_from_word(words[index].x), uniform_from_word(words[index].y));
}

@compute @workgroup_size(LANES)
fn probe(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let pairs = select(1u, 2u, job.estimator == MIS);
  var sum = 0.0;
  for (var turn = 0u; turn < ROUNDS_PER_LANE; turn++) {
    let index = (group.x * ROUNDS_PER_LANE + turn) * LANES + lane;
    let first = uniform_pair(pairs * index);
    let last = uniform_pair(pairs * index + pairs - 1u);
    let value = estimate(job.scene, PROBE, job.estimator, first, last);
    if index < arrayLength(&first_rounds) { first_rounds[index] = value; }
    sum += value;
  }
  shares[group.x * LANES + lane] = vec4f(sum, 0.0, 0.0, 0.0);
}
