// The box [-1, 1]^3, open towards +z, with a horizontal lamp and plate. Shading points stay on
// their surface: in f32 any useful lift would move the answer by many standard errors.

const FLOOR = 0u;
const CEILING = 1u;
const LEFT = 2u;
const RIGHT = 3u;
const BACK = 4u;
const LAMP = 5u;
const PLATE = 6u;
const MISS = 7u;
const LAMP_RADIANCE = 40.0;
const MARGIN = 1e-4;
const FAR = 1e30;

// A half-side of 0 leaves the lamp or the plate out.
struct Scene {
  lamp_level: f32,
  lamp_half_side: f32,
  lamp_facing: f32,
  plate_level: f32,
  plate_half_side: f32,
  walls: f32,
}
struct Hit { face: u32, distance: f32 }
struct Surface { point: vec3f, normal: vec3f }

const PROBE = Surface(vec3f(0.0, -1.0, 0.0), vec3f(0.0, 1.0, 0.0));

// Where a ray that runs through the box leaves it. Floor and ceiling win ties.
fn wall_hit(origin: vec3f, direction: vec3f) -> Hit {
  let ahead = direction >= vec3f(0.0);
  let exits = (1.0 - select(-origin, origin, ahead)) / max(abs(direction), vec3f(1e-20));
  let nearest = min(exits.x, min(exits.y, exits.z));
  var face = select(BACK, MISS, ahead.z);
  face = select(face, select(LEFT, RIGHT, ahead.x), exits.x <= exits.z);
  face = select(face, select(FLOOR, CEILING, ahead.y), exits.y <= min(exits.x, exits.z));
  return Hit(face, select(nearest, FAR, face == MISS));
}

// The distance to a horizontal square on the y axis, or FAR.
fn square_distance(level: f32, half_side: f32, origin: vec3f, direction: vec3f) -> f32 {
  let distance = (level - origin.y) / select(direction.y, 1e-20, abs(direction.y) < 1e-20);
  let reach = abs(origin.xz + distance * direction.xz);
  return select(FAR, distance, (distance > MARGIN) & (max(reach.x, reach.y) < half_side));
}

fn nearest_hit(scene: Scene, origin: vec3f, direction: vec3f) -> Hit {
  let wall = wall_hit(origin, direction);
  let lamp = square_distance(scene.lamp_level, scene.lamp_half_side, origin, direction);
  let plate = square_distance(scene.plate_level, scene.plate_half_side, origin, direction);
  var hit = Hit(MISS, FAR);
  if scene.walls != 0.0 { hit = wall; }
  if lamp < hit.distance { hit = Hit(LAMP, lamp); }
  if plate < hit.distance { hit = Hit(PLATE, plate); }
  return hit;
}

fn unblocked(scene: Scene, origin: vec3f, direction: vec3f, length: f32) -> bool {
  let end = length * (1.0 - MARGIN);
  return nearest_hit(scene, origin, direction).distance >= end;
}

// Meaningful for the five walls only.
fn wall_surface(hit: Hit, origin: vec3f, direction: vec3f) -> Surface {
  let face = vec3u(hit.face);
  let low_side = vec3f(face == vec3u(LEFT, FLOOR, BACK));
  let high_side = vec3f(face == vec3u(RIGHT, CEILING, MISS));
  let point = origin + min(hit.distance, 8.0) * direction;
  return Surface(clamp(point, vec3f(-1.0), vec3f(1.0)), low_side - high_side);
}

fn albedo(face: u32) -> vec3f {
  if face == LEFT { return vec3f(0.7, 0.1, 0.1); }
  if face == RIGHT { return vec3f(0.1, 0.7, 0.1); }
  return vec3f(select(0.0, 0.65, face < LAMP));
}

struct Pixel { face: u32, surface: Surface }

fn pixel_view(scene: Scene, side: u32, index: u32) -> Pixel {
  let eye = vec3f(0.0, 0.0, 3.2);
  let tan_half_view = 0.3936265759256328;
  let centre = vec2f(vec2u(index % side, index / side)) * 2.0 + 1.0 - f32(side);
  let direction = vec3f(centre * vec2f(1.0, -1.0) * (tan_half_view / f32(side)), -1.0);
  let hit = nearest_hit(scene, eye, direction);
  return Pixel(hit.face, wall_surface(hit, eye, direction));
}

fn pixel_radiance(face: u32, estimate: f32) -> vec3f {
  return albedo(face) * estimate + select(0.0, LAMP_RADIANCE, face == LAMP);
}
