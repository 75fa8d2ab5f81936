@group(0) @binding(0) var<storage> poses: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> turned: array<vec4f>;

// One workgroup per pose and one thread per unit axis.
@compute @workgroup_size(3)
fn main(@builtin(workgroup_id) pose: vec3u, @builtin(local_invocation_index) axis: u32) {
  let unit = vec3f(vec3u(axis) == vec3u(0u, 1u, 2u));
  turned[3u * pose.x + axis] = vec4f(rotate(poses[pose.x], unit), 0.0);
}
