// Two mirrors under an orthographic camera, for a square image of any width.

const VIEW = vec3f(0.0, 0.0, -1.0);
const SECOND_REFLECTANCE = vec3f(0.5, 0.75, 0.625);

// Where a ray met a mirror and how it goes on.
struct Bounce { hit: bool, origin: vec3f, direction: vec3f }

fn camera_origin(id: u32, width: u32) -> vec3f {
  let pixel = vec2f(vec2u(id % width, id / width));
  return vec3f((pixel + 0.5) * (2.0 / f32(width)) - 1.0, 2.0);
}

// The plane is dot(normal, p) = offset; the normal need not have unit length.
fn bounce_off_plane(origin: vec3f, direction: vec3f, normal: vec3f, offset: f32) -> Bounce {
  let approach = dot(normal, direction);
  if approach == 0.0 {
    return Bounce(false, origin, direction);
  }
  let t = (offset - dot(normal, origin)) / approach;
  let reflected = direction - 2.0 * approach / dot(normal, normal) * normal;
  return Bounce(t > 0.0, origin + t * direction, reflected);
}

fn first_mirror(origin: vec3f, direction: vec3f) -> Bounce {
  var bounce = bounce_off_plane(origin, direction, vec3f(1.0, 0.0, 1.0), 0.0);
  let p = bounce.origin;
  bounce.hit = bounce.hit && p.x >= -1.0 && p.x < 0.0 && abs(p.y) < 1.0;
  return bounce;
}

fn second_mirror(origin: vec3f, direction: vec3f) -> Bounce {
  var bounce = bounce_off_plane(origin, direction, vec3f(1.0, 0.0, -1.0), 2.0);
  let p = bounce.origin;
  bounce.hit = bounce.hit && abs(p.y) < 0.5 && p.z >= 0.0 && p.z < 1.0;
  return bounce;
}

fn sky(direction: vec3f) -> f32 {
  return 0.125 + 0.875 * max(0.0, direction.z);
}
