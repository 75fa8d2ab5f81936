// One segment of a path: all the shading that the megakernel and the wavefront share.

// A dispatch adds `samples` to every pixel of a square image.
struct Settings { width: u32, samples: u32, seed: u32 }
struct Pixel { sum: vec3f, samples: u32, squares: vec3f }

// `density` is that of `direction`, or 0 if light sampling could not have found it.
struct Path {
  origin: vec3f,
  direction: vec3f,
  throughput: vec3f,
  radiance: vec3f,
  density: f32,
  random: Random,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage, read_write> film: array<Pixel>;

// Far above the rounding error of a hit point in a scene a few units across.
const SURFACE_GAP = 1e-4;

// The random numbers depend on the pixel and the sample's number only, not on the schedule.
fn camera_path(pixel: vec2u, sample: u32) -> Path {
  var random = random_stream((settings.seed << 20u) + sample, pixel.y * settings.width + pixel.x);
  let on_film = (vec2f(pixel) + random_pair(&random)) * (2.0 / f32(settings.width)) - 1.0;
  let direction = normalize(vec3f(scene.half_view * vec2f(on_film.x, -on_film.y), -1.0));
  return Path(scene.eye, direction, vec3f(1.0), vec3f(0.0), 0.0, random);
}

fn add_sample(pixel: Pixel, radiance: vec3f) -> Pixel {
  return Pixel(pixel.sum + radiance, pixel.samples + 1u, pixel.squares + radiance * radiance);
}

// Follows the segment numbered `depth`, from 0, and returns whether the path goes on.
fn extend(path: ptr<function, Path>, depth: u32) -> bool {
  let hit = nearest_hit((*path).origin, (*path).direction, 0u, 1e30);
  if hit.shape == MISS { return false; }
  let point = (*path).origin + hit.distance * (*path).direction;
  let outgoing = -(*path).direction;
  let normal = outward_normal(hit.shape, point);
  let material = surfaces[hit.shape].material;
  if material.kind != GLASS && dot(normal, outgoing) <= 0.0 { return false; }

  if hit.shape == LIGHT {
    let by_light = light_density((*path).direction, hit.distance * hit.distance);
    let share = select(1.0, power_heuristic((*path).density, by_light), (*path).density > 0.0);
    (*path).radiance += (*path).throughput * scene.radiance * share;
  }
  if depth + 1u >= scene.depth { return false; }

  var random = (*path).random;
  if material.kind != GLASS {
    let direct = direct_light(material, point, normal, outgoing, random_pair(&random));
    (*path).radiance += (*path).throughput * direct;
  }
  let scattered = scatter(material, normal, outgoing, random_pair(&random));
  let throughput = (*path).throughput * scattered.weight;
  let brightest = max(throughput.r, max(throughput.g, throughput.b));
  var survival = 1.0;
  if depth + 1u >= scene.roulette_depth { survival = min(brightest, 0.95); }
  if brightest <= 0.0 || random_uniform(&random) >= survival { return false; }

  let side = select(-SURFACE_GAP, SURFACE_GAP, dot(normal, scattered.direction) > 0.0);
  (*path).origin = point + side * normal;
  (*path).direction = scattered.direction;
  (*path).throughput = throughput / survival;
  (*path).density = scattered.density;
  (*path).random = random;
  return true;
}

fn direct_light(material: Material, at: vec3f, normal: vec3f, outgoing: vec3f, u: vec2f) -> vec3f {
  let origin = at + SURFACE_GAP * normal;
  let to_light = scene.light_corner + u.x * scene.light_u + u.y * scene.light_v - origin;
  let facing = (dot(normal, to_light) > 0.0) & (dot(scene.light_area_normal, to_light) < 0.0);
  if !facing || nearest_hit(origin, to_light, WALL_END, 1.0).shape != MISS { return vec3f(0.0); }
  let incident = normalize(to_light);
  let density = light_density(incident, dot(to_light, to_light));
  let response = respond(material, normal, outgoing, incident);
  return scene.radiance * response.value * (power_heuristic(density, response.density) / density);
}

// Per steradian. The floor keeps its square finite where the light is seen edge-on.
fn light_density(direction: vec3f, distance_squared: f32) -> f32 {
  return distance_squared / max(-dot(scene.light_area_normal, direction), 1e-12);
}

fn power_heuristic(used: f32, other: f32) -> f32 {
  return used * used / (used * used + other * other);
}
