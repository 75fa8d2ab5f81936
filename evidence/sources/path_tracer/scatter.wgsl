// The three materials. Directions point away from the surface; `outgoing` leads to the camera.

const LAMBERT = 0.0;
const GLASS = 2.0;
const INVERSE_PI = 0.3183098861837907;

// The BSDF times the cosine, and the density with which `scatter` picks that direction.
struct Response { value: vec3f, density: f32 }
// `density` is 0 for a perfectly smooth surface.
struct Scattered { direction: vec3f, weight: vec3f, density: f32 }

// For Lambert and metal, with both directions above the surface.
fn respond(material: Material, normal: vec3f, outgoing: vec3f, incident: vec3f) -> Response {
  let cos_i = dot(normal, incident);
  if material.kind == LAMBERT {
    return Response(material.values * (cos_i * INVERSE_PI), cos_i * INVERSE_PI);
  }
  let cos_o = dot(normal, outgoing);
  let facet = normalize(incident + outgoing);
  let fresnel = fresnel_conductor(saturate(dot(outgoing, facet)), material.values, material.k);
  let visible = 1.0 + ggx_lambda(cos_o, material.alpha);
  return Response(
    fresnel * (ggx_brdf(normal, incident, outgoing, material.alpha) * cos_i),
    ggx_distribution(normal, facet, material.alpha) / (4.0 * cos_o * visible),
  );
}

fn scatter(material: Material, normal: vec3f, outgoing: vec3f, u: vec2f) -> Scattered {
  if material.kind == LAMBERT {
    let direction = cosine_direction(normal, u.x, u.y);
    return Scattered(direction, material.values, sqrt(1.0 - u.x) * INVERSE_PI);
  }
  if material.kind == GLASS { return through_glass(material.values.x, normal, outgoing, u.x); }
  let direction = reflected(outgoing, visible_facet(normal, outgoing, material.alpha, u));
  if dot(normal, direction) <= 0.0 { return Scattered(direction, vec3f(0.0), 0.0); }
  let response = respond(material, normal, outgoing, direction);
  return Scattered(direction, response.value / response.density, response.density);
}

fn through_glass(index: f32, outward: vec3f, outgoing: vec3f, u: f32) -> Scattered {
  let outside = dot(outward, outgoing) > 0.0;
  let normal = select(-outward, outward, outside);
  let eta = select(vec2f(index, 1.0), vec2f(1.0, index), outside);
  if u < fresnel_dielectric(dot(normal, outgoing), eta.x, eta.y) {
    return Scattered(reflected(outgoing, normal), vec3f(1.0), 0.0);
  }
  let ratio = eta.x / eta.y;
  return Scattered(refracted(outgoing, normal, eta.x, eta.y), vec3f(ratio * ratio), 0.0);
}

// A GGX normal, in proportion to the area that `outgoing` sees of it: the spherical caps of
// Dupuy and Benyoub (2023).
fn visible_facet(normal: vec3f, outgoing: vec3f, alpha: f32, u: vec2f) -> vec3f {
  let frame = tangent_frame(normal);
  let stretch = vec3f(alpha, alpha, 1.0);
  let view = normalize(stretch * (outgoing * frame));
  let z = (1.0 - u.x) * (1.0 + view.z) - view.z;
  let on_cap = vec3f(sqrt(saturate(1.0 - z * z)) * on_circle(u.y), z);
  return frame * normalize(stretch * (on_cap + view));
}
