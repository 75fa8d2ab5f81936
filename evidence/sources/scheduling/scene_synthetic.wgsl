// A bounce costs `work` rounds of arithmetic and is survived by chance. Every float is a multiple
// of 2^-11, so nothing is rounded, even as f16, and each of a ray's nine reaches its colour.

fn camera_ray(id: u32) -> Ray {
  let start = fraction_of(scramble(id)) * vec3f(1.0, 2.0, 3.0);
  return Ray(fract(start), fract(start + 0.25), fract(start + 0.5));
}

fn bounce(ray: ptr<function, Ray>, id: u32, depth: u32) -> bool {
  let chance = scramble(id * 64u + depth + 1u);
  var word = chance ^ u32((*ray).origin.x * 0x1p11f);
  for (var done = 0u; done < parameters.work; done += 16u) {
    word = four_rounds(four_rounds(four_rounds(four_rounds(word))));
  }
  let turned = fract((*ray).origin.yzx + fraction_of(word));
  *ray = Ray((*ray).direction, (*ray).throughput, turned);
  return (chance >> 8u) < parameters.survival;
}

fn colour(ray: Ray) -> vec3f {
  return fract(ray.origin + ray.direction + ray.throughput);
}

fn four_rounds(word: u32) -> u32 {
  return one_round(one_round(one_round(one_round(word))));
}

// Three instructions: shift, xor and multiply.
fn one_round(word: u32) -> u32 {
  return (word ^ (word >> 15u)) * 0x2c1b3c6du;
}

fn fraction_of(word: u32) -> f32 {
  return f32(word >> 21u) * 0x1p-11f;
}
