// The rough conductor: its BRDF, its integrals and its spheres.

struct Metal { eta: vec3f, k: vec3f, light: vec3f, irradiance: f32, alphas: vec3f }
struct Query { eta: vec3f, cosine: f32, k: vec3f }

@group(0) @binding(0) var<uniform> metal: Metal;
@group(0) @binding(1) var<storage, read_write> results: array<vec4f>;
@group(0) @binding(2) var<storage> directions: array<vec4f>;
// Cosine and sine of each azimuth: WGSL's own may be off by 2^-11.
@group(0) @binding(3) var<storage> azimuths: array<vec2f>;
@group(0) @binding(4) var<storage> queries: array<Query>;
@group(0) @binding(5) var<storage, read_write> values: array<f32>;

// The workgroup size that lane_sums.wgsl adds up.
const LANES = 256u;
const UP = vec3f(0.0, 0.0, 1.0);
const TWO_PI = 6.283185307179586;

// Red, green, blue, and white with F = 1.
fn brdf(normal: vec3f, incident: vec3f, outgoing: vec3f, alpha: f32) -> vec4f {
  let cosine = abs(dot(outgoing, normalize(incident + outgoing)));
  let tint = fresnel_conductor(cosine, metal.eta, metal.k);
  return ggx_brdf(normal, incident, outgoing, alpha) * vec4f(tint, 1.0);
}

// Sine and cosine at the middle of a cell in the cosine.
fn polar_midpoint(cell: u32, cells: u32) -> vec2f {
  let cosine = (f32(cell) + 0.5) / f32(cells);
  let rest = (f32(cells - cell) - 0.5) / f32(cells);
  return vec2f(sqrt(rest * (1.0 + cosine)), cosine);
}

@compute @workgroup_size(1)
fn conductor(@builtin(workgroup_id) id: vec3u) {
  let query = queries[id.x];
  results[id.x] = vec4f(fresnel_conductor(query.cosine, query.eta, query.k), 0.0);
}

// Neighbouring directions form a pair; y is the alpha.
@compute @workgroup_size(1)
fn swapped(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  results[id.y * groups.x + id.x] =
    brdf(UP, directions[id.x].xyz, directions[id.x ^ 1u].xyz, metal.alphas[id.y]);
}

@compute @workgroup_size(LANES)
fn normalisation(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  let alpha = metal.alphas[id.x];
  var sum = 0.0;
  for (var cell = lane * LANES; cell < (lane + 1u) * LANES; cell++) {
    let polar = polar_midpoint(cell, LANES * LANES);
    let facet = vec3f(polar.x, 0.0, polar.y);
    sum += ggx_distribution(UP, facet, alpha) * facet.z;
  }
  results[id.x * LANES + lane] = vec4f(sum * TWO_PI / f32(LANES * LANES));
}

// x is the view and y the alpha. Rows are summed apart: one running sum would err by 2e-4.
@compute @workgroup_size(LANES)
fn energy(
  @builtin(workgroup_id) id: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let columns = arrayLength(&azimuths);
  let rows = columns / 2u;
  let view = directions[id.x].xyz;
  let alpha = metal.alphas[id.y];
  var sum = vec4f(0.0);
  for (var row = lane; row < rows; row += LANES) {
    let polar = polar_midpoint(row, rows);
    var row_sum = vec4f(0.0);
    for (var column = 0u; column < columns; column++) {
      row_sum += brdf(UP, vec3f(polar.x * azimuths[column], polar.y), view, alpha);
    }
    sum += row_sum * polar.y;
  }
  results[(id.y * groups.x + id.x) * LANES + lane] = sum * TWO_PI / f32(rows * columns);
}

// z is the alpha. `results` gets the colours, and `values` the red alone, with -1 off the sphere.
@compute @workgroup_size(8, 8)
fn spheres(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let side = groups.x * 8u;
  let across = ((2.0 * vec2f(id.xy) + 1.0) / f32(side) - 1.0) * vec2f(1.0, -1.0);
  let height2 = 1.0 - dot(across, across);
  var colour = vec3f(0.0);
  if height2 > 0.0 {
    let normal = vec3f(across, sqrt(height2));
    let light = metal.irradiance * max(dot(normal, metal.light), 0.0);
    colour = light * brdf(normal, metal.light, UP, metal.alphas[id.z]).rgb;
  }
  let pixel = (id.z * side + id.y) * side + id.x;
  results[pixel] = vec4f(colour, 1.0);
  values[pixel] = select(-1.0, colour.r, height2 > 0.0);
}
