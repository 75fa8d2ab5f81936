// The scene's data and its intersection tests. Every shape is a unit square, cube or sphere seen
// through an affine map. A ray parallel to a face divides by zero, which at worst misplaces its hit.

// Where the shapes of each form end. As constants they let the compiler unroll the loops.
override WALL_END: u32;
override RECTANGLE_END: u32;
override BOX_END: u32;
override SPHERE_END: u32;

const LIGHT = 0u;
const MISS = 0xffffffffu;

struct Scene {
  eye: vec3f, half_view: f32,
  light_corner: vec3f, depth: u32,
  light_u: vec3f, roulette_depth: u32,
  light_v: vec3f,
  light_area_normal: vec3f,
  radiance: vec3f,
  to_unit: array<mat3x4f, 32>,
}

struct Material { values: vec3f, kind: f32, k: vec3f, alpha: f32 }
struct Surface { to_unit: mat3x4f, material: Material }
struct Hit { distance: f32, shape: u32 }

// Lanes read `scene` in step and `surfaces` each at its own index, which uniforms are slow at.
@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage, read> surfaces: array<Surface>;

// Among the shapes from `first` on, and nearer than `limit` lengths of `direction`.
fn nearest_hit(origin: vec3f, direction: vec3f, first: u32, limit: f32) -> Hit {
  var hit = Hit(limit, MISS);
  for (var shape = first; shape < RECTANGLE_END; shape++) {
    let ray = in_unit_space(origin, direction, shape);
    let t = -ray[0].z / ray[1].z;
    let offset = abs(ray[0].xy + t * ray[1].xy);
    keep_nearer(&hit, t, shape, (offset.x <= 1.0) & (offset.y <= 1.0));
  }
  for (var shape = RECTANGLE_END; shape < BOX_END; shape++) {
    let ray = in_unit_space(origin, direction, shape);
    let inverse = 1.0 / ray[1];
    let entries = -ray[0] * inverse - abs(inverse);
    let exits = -ray[0] * inverse + abs(inverse);
    let enter = max(entries.x, max(entries.y, entries.z));
    let leave = min(exits.x, min(exits.y, exits.z));
    keep_nearer(&hit, select(leave, enter, enter > 0.0), shape, enter <= leave);
  }
  for (var shape = BOX_END; shape < SPHERE_END; shape++) {
    let ray = in_unit_space(origin, direction, shape);
    let inverse = 1.0 / dot(ray[1], ray[1]);
    let middle = -dot(ray[0], ray[1]) * inverse;
    let closest = ray[0] + middle * ray[1];
    let inside = 1.0 - dot(closest, closest);
    let half_chord = sqrt(max(inside * inverse, 0.0));
    let t = middle + select(half_chord, -half_chord, middle > half_chord);
    keep_nearer(&hit, t, shape, inside > 0.0);
  }
  return hit;
}

// Columns: origin and direction.
fn in_unit_space(origin: vec3f, direction: vec3f, shape: u32) -> mat2x3f {
  let m = scene.to_unit[shape];
  let start = vec3f(m[0].w, m[1].w, m[2].w);
  let linear = mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz);
  return mat2x3f(origin * linear + start, direction * linear);
}

fn keep_nearer(hit: ptr<function, Hit>, t: f32, shape: u32, met: bool) {
  let nearer = met & (t > 0.0) & (t < (*hit).distance);
  *hit = Hit(select((*hit).distance, t, nearer), select((*hit).shape, shape, nearer));
}

fn outward_normal(shape: u32, point: vec3f) -> vec3f {
  let to_unit = surfaces[shape].to_unit;
  var local = vec4f(point, 1.0) * to_unit;
  if shape < RECTANGLE_END {
    local = vec3f(0.0, 0.0, 1.0);
  } else if shape < BOX_END {
    let size = abs(local);
    local = select(vec3f(0.0), local, size >= max(size.yzx, size.zxy));
  }
  return normalize((to_unit * local).xyz);
}
