// Three estimators of the light that a white Lambert surface reflects straight from the lamp.
// Needs hemisphere.wgsl and box.wgsl.

const BSDF = 0u;
const LIGHT = 1u;
const MIS = 2u;
// The workgroup size that lane_sums.wgsl adds up.
const LANES = 256u;

struct Job { @size(32) scene: Scene, estimator: u32, rounds: u32, seed: u32, side: u32 }

// A sample's value, and the density per steradian that each strategy gives its direction.
struct Sample { value: f32, light_density: f32, bsdf_density: f32 }

const DARK = Sample(0.0, 1.0, 1.0);

// What a light sample in this direction is worth, if nothing blocks it.
fn arrival(scene: Scene, at: Surface, direction: vec3f, distance: f32) -> Sample {
  let cosine = dot(at.normal, direction);
  let lamp_cosine = -scene.lamp_facing * direction.y;
  // Below this floor the squared density would overflow.
  if min(cosine, lamp_cosine) <= 1e-12 { return DARK; }
  let area = 4.0 * scene.lamp_half_side * scene.lamp_half_side;
  let light_density = distance * distance / (area * lamp_cosine);
  let bsdf_density = cosine * 0.3183098861837907;
  return Sample(LAMP_RADIANCE * bsdf_density / light_density, light_density, bsdf_density);
}

fn light_sample(scene: Scene, at: Surface, uniforms: vec2f) -> Sample {
  let across = scene.lamp_half_side * (2.0 * uniforms - 1.0);
  let offset = vec3f(across.x, scene.lamp_level, across.y) - at.point;
  let distance = length(offset);
  let direction = offset / distance;
  if !unblocked(scene, at.point, direction, distance) { return DARK; }
  return arrival(scene, at, direction, distance);
}

fn bsdf_sample(scene: Scene, at: Surface, uniforms: vec2f) -> Sample {
  let direction = cosine_direction(at.normal, uniforms.x, uniforms.y);
  let hit = nearest_hit(scene, at.point, direction);
  if hit.face != LAMP { return DARK; }
  var found = arrival(scene, at, direction, hit.distance);
  found.value = select(0.0, LAMP_RADIANCE, found.value > 0.0);
  return found;
}

fn power_heuristic(own: f32, other: f32) -> f32 {
  return own * own / (own * own + other * other);
}

// One round. `first` picks the point on the lamp and `last` the direction.
fn estimate(scene: Scene, at: Surface, estimator: u32, first: vec2f, last: vec2f) -> f32 {
  var light = DARK;
  var bsdf = DARK;
  if estimator != BSDF { light = light_sample(scene, at, first); }
  if estimator != LIGHT { bsdf = bsdf_sample(scene, at, last); }
  if estimator != MIS { return light.value + bsdf.value; }
  let light_part = light.value * power_heuristic(light.light_density, light.bsdf_density);
  let bsdf_part = bsdf.value * power_heuristic(bsdf.bsdf_density, bsdf.light_density);
  return light_part + bsdf_part;
}

// One lane's share of the midpoint rule on a grid x grid lamp. `grid` must divide LANES.
fn lamp_grid_share(scene: Scene, at: Surface, grid: u32, lane: u32) -> f32 {
  var sum = 0.0;
  var cell = vec2u(lane % grid, lane / grid);
  while cell.y < grid {
    sum += light_sample(scene, at, (vec2f(cell) + 0.5) / f32(grid)).value;
    cell.y += LANES / grid;
  }
  return sum / f32(grid * grid);
}
