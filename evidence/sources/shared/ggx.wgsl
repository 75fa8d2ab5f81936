// The GGX microfacet model, with single scattering and height-correlated masking. Directions are
// unit vectors that point away from the surface; alpha is not a "roughness" to be squared.

// D. The sine comes from a cross product, because 1 - cos^2 cancels at the peak of a narrow lobe.
fn ggx_distribution(normal: vec3f, half_vector: vec3f, alpha: f32) -> f32 {
  let across = cross(normal, half_vector);
  let along = alpha * dot(normal, half_vector);
  let root = alpha / (dot(across, across) + along * along);
  return root * root * 0.3183098861837907;
}

// Smith's hidden area per visible area, for a positive cosine.
fn ggx_lambda(cosine: f32, alpha: f32) -> f32 {
  let alpha2 = alpha * alpha;
  return 0.5 * sqrt(alpha2 + (1.0 - alpha2) * cosine * cosine) / cosine - 0.5;
}

fn ggx_masking(cos_i: f32, cos_o: f32, alpha: f32) -> f32 {
  return 1.0 / (1.0 + ggx_lambda(cos_i, alpha) + ggx_lambda(cos_o, alpha));
}

// The BRDF of perfect mirror facets. Multiply by Fresnel at dot(outgoing, half vector).
fn ggx_brdf(normal: vec3f, incident: vec3f, outgoing: vec3f, alpha: f32) -> f32 {
  let cos_i = dot(normal, incident);
  let cos_o = dot(normal, outgoing);
  // Nearer the horizon than this, the product of the cosines could underflow to 0.
  if min(cos_i, cos_o) <= 1e-18 { return 0.0; }
  let facets = ggx_distribution(normal, normalize(incident + outgoing), alpha);
  return facets * ggx_masking(cos_i, cos_o, alpha) / (4.0 * cos_i * cos_o);
}
