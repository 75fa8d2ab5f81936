// The article's scene: half of the rays meet the first mirror, and half of those the second.

fn camera_ray(id: u32) -> Ray {
  return Ray(camera_origin(id, parameters.width), VIEW, vec3f(1.0));
}

fn bounce(ray: ptr<function, Ray>, id: u32, depth: u32) -> bool {
  var onward: Bounce;
  var reflectance = SECOND_REFLECTANCE;
  if depth == 0u {
    onward = first_mirror((*ray).origin, (*ray).direction);
    let in_tile = vec2u(id % parameters.width, id / parameters.width) % 16u;
    reflectance = vec3f(0.25 + vec2f(in_tile) / 32.0, 0.5);
  } else {
    onward = second_mirror((*ray).origin, (*ray).direction);
  }
  if onward.hit { *ray = Ray(onward.origin, onward.direction, (*ray).throughput * reflectance); }
  return onward.hit;
}

fn colour(ray: Ray) -> vec3f {
  return ray.throughput * sky(ray.direction);
}
