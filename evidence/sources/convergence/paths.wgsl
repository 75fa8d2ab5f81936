// Full paths from one ray, in the box without its lamp and with a glowing ceiling.

// A depth of 0 means no limit. Each row of workgroups is a run, with the next seed.
struct Runs { first_seed: u32, depth: u32 }

@group(0) @binding(0) var<uniform> runs: Runs;
// Per lane: the sum of RGB, and the count of paths that reached MOST_HITS.
@group(0) @binding(1) var<storage, read_write> shares: array<vec4f>;

const ORIGIN = vec3f(-0.65, -0.8, 0.0);
const CEILING_RADIANCE = 4.0;
const SURVIVAL = 0.8;
const FIRST_ROULETTE_HIT = 3u;
const MOST_HITS = 4096u;
const PATHS_PER_LANE = 16u;

fn trace(random: ptr<function, Random>, depth: u32) -> vec4f {
  var origin = ORIGIN;
  var direction = vec3f(0.0, -1.0, 0.0);
  var throughput = vec3f(1.0);
  for (var count = 1u; count < MOST_HITS; count++) {
    let hit = wall_hit(origin, direction);
    if hit.face == CEILING { return vec4f(CEILING_RADIANCE * throughput, 0.0); }
    if hit.face == MISS || count == depth { return vec4f(0.0); }
    throughput *= albedo(hit.face);
    if depth == 0u && count >= FIRST_ROULETTE_HIT {
      if random_uniform(random) >= SURVIVAL { return vec4f(0.0); }
      throughput /= SURVIVAL;
    }
    let at = wall_surface(hit, origin, direction);
    let uniforms = random_pair(random);
    origin = at.point;
    direction = cosine_direction(at.normal, uniforms.x, uniforms.y);
  }
  return vec4f(0.0, 0.0, 0.0, 1.0);
}

@compute @workgroup_size(LANES)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  var random = random_stream(runs.first_seed + group.y, group.x * LANES + lane);
  var sum = vec4f(0.0);
  for (var path = 0u; path < PATHS_PER_LANE; path++) {
    sum += trace(&random, runs.depth);
  }
  shares[(group.y * groups.x + group.x) * LANES + lane] = sum;
}
