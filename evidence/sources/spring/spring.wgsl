struct Job {
  start: vec2f,
  h: f32,
  stiffness_per_mass: f32,
  semi_implicit: u32,
  steps: u32,
  first_row: u32,
}

@group(0) @binding(0) var<storage> jobs: array<Job>;
@group(0) @binding(1) var<storage, read_write> states: array<vec2f>;

fn explicit_step(job: Job, x: f32, v: f32) -> vec2f {
  let moved = x + job.h * v;
  return vec2f(moved, v - job.h * job.stiffness_per_mass * x);
}

fn semi_implicit_step(job: Job, x: f32, v: f32) -> vec2f {
  let kicked = v - job.h * job.stiffness_per_mass * x;
  return vec2f(x + job.h * kicked, kicked);
}

// One thread per run, which stores every state.
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let job = jobs[id.x];
  var state = job.start;
  for (var n = 0u; n <= job.steps; n++) {
    states[job.first_row + n] = state;
    if job.semi_implicit == 1u {
      state = semi_implicit_step(job, state.x, state.y);
    } else {
      state = explicit_step(job, state.x, state.y);
    }
  }
}
