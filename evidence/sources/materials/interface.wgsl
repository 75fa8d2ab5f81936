// The smooth interface: directions, weights and sampled events.

struct Ray { incident: vec3f, eta_i: f32, normal: vec3f, eta_t: f32 }

@group(0) @binding(0) var<storage> rays: array<Ray>;
@group(0) @binding(1) var<storage, read_write> scattered: array<array<f32, 9>>;
@group(0) @binding(2) var<storage> words: array<u32>;
@group(0) @binding(3) var<storage, read_write> reflections: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> first_events: array<u32>;

fn indices(ray: Ray) -> vec2f {
  return vec2f(ray.eta_i, ray.eta_t);
}

fn fresnel(ray: Ray) -> f32 {
  return fresnel_dielectric(dot(ray.incident, ray.normal), indices(ray).x, indices(ray).y);
}

@compute @workgroup_size(1)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
  let ray = rays[id.x];
  let eta = indices(ray);
  let back = reflected(ray.incident, ray.normal);
  let on = refracted(ray.incident, ray.normal, eta.x, eta.y);
  // Choosing the reflection with probability F already accounts for F.
  let reflection_weight = 1.0;
  let refraction_weight = (eta.x * eta.x) / (eta.y * eta.y);
  scattered[id.x] = array(
    back.x, back.y, back.z, fresnel(ray), on.x, on.y, on.z, reflection_weight, refraction_weight,
  );
}

// A thread decides 32 events, one bit each. y is the run and z the ray; all rays share the words.
@compute @workgroup_size(64)
fn events(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  let share = fresnel(rays[id.z]);
  let first = 32u * (id.y * groups.x * 64u + id.x);
  var reflects = 0u;
  for (var bit = 0u; bit < 32u; bit++) {
    reflects |= u32(uniform_from_word(words[first + bit]) < share) << bit;
  }
  atomicAdd(&reflections[id.z * groups.y + id.y], countOneBits(reflects));
  if group.x == 0u && id.y == 0u { first_events[id.z * 64u + id.x] = reflects; }
}
