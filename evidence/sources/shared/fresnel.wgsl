// Reflection and refraction at a smooth interface. Directions are unit vectors that point away
// from the surface; the normal is on the side of the incident one, whose medium has the index eta_i.

fn reflected(incident: vec3f, normal: vec3f) -> vec3f {
  return 2.0 * dot(incident, normal) * normal - incident;
}

// The refracted direction, or the zero vector under total reflection.
fn refracted(incident: vec3f, normal: vec3f, eta_i: f32, eta_t: f32) -> vec3f {
  if eta_i == eta_t { return -incident; }
  let ratio = eta_i / eta_t;
  let cos_i = dot(incident, normal);
  let cos2_t = transmitted_cosine_squared(cos_i, ratio);
  if cos2_t <= 0.0 { return vec3f(0.0); }
  return (ratio * cos_i - sqrt(cos2_t)) * normal - ratio * incident;
}

fn transmitted_cosine_squared(cos_i: f32, ratio: f32) -> f32 {
  return 1.0 - ratio * ratio * (1.0 - cos_i * cos_i);
}

// The reflected share of unpolarised light.
fn fresnel_dielectric(cos_i: f32, eta_i: f32, eta_t: f32) -> f32 {
  if eta_i == eta_t { return 0.0; }
  let cos2_t = transmitted_cosine_squared(cos_i, eta_i / eta_t);
  if cos2_t <= 0.0 { return 1.0; }
  let near = vec2f(eta_i, eta_t) * cos_i;
  let far = vec2f(eta_t, eta_i) * sqrt(cos2_t);
  let amplitudes = (near - far) / (near + far);
  return 0.5 * dot(amplitudes, amplitudes);
}

// The same for three channels, from vacuum onto the complex index eta + ik.
fn fresnel_conductor(cos_i: f32, eta: vec3f, k: vec3f) -> vec3f {
  // Keeps roots and quotients defined for matched media at grazing incidence.
  let tiny = vec3f(1e-30);
  let cos2 = cos_i * cos_i;
  let sin2 = 1.0 - cos2;
  // w = sqrt((eta + ik)^2 - sin2), of which only |w|^2 and the real part are needed.
  let real = eta * eta - k * k - sin2;
  let half_imaginary = eta * k;
  let w_squared = sqrt(real * real + 4.0 * half_imaginary * half_imaginary + tiny);
  // The smaller part of w comes from the larger one, because subtracting would cancel.
  let larger = sqrt(0.5 * (w_squared + abs(real)));
  let mixed = 2.0 * cos_i * select(half_imaginary / larger, larger, real >= vec3f(0.0));
  let s_share = (w_squared + cos2 - mixed) / (w_squared + cos2 + mixed);
  let p_terms = cos2 * w_squared + sin2 * sin2;
  let p_over_s = (p_terms - mixed * sin2) / (p_terms + mixed * sin2);
  let matched = (eta == vec3f(1.0)) & (k == vec3f(0.0));
  return select(0.5 * s_share * (1.0 + p_over_s), vec3f(0.0), matched);
}
