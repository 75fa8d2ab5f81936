// A dispatch per segment, with the survivors' 64 bytes of state compacted in between. A wave holds
// `settings.samples` paths for every pixel; `gather` then adds them to the film.

const THREADS = 128u;

// Four planes, each as long as the wave.
@group(0) @binding(4) var<storage, read> incoming: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> outgoing: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> finished: array<vec3f>;
@group(0) @binding(8) var<uniform> stage: u32;

@compute @workgroup_size(THREADS)
fn segment(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
) {
  let pixels = settings.width * settings.width;
  let wave = pixels * settings.samples;
  let waiting = select(open_queues(stage, thread), wave, stage == 0u);
  for (var start = group.x * THREADS; start < waiting; start += groups.x * THREADS) {
    var id = start + thread;
    var path: Path;
    var goes_on = false;
    if id < waiting {
      if stage == 0u {
        let index = id % pixels;
        let pixel = vec2u(index % settings.width, index / settings.width);
        path = camera_path(pixel, film[index].samples + id / pixels);
      } else {
        id = take(&path, id, wave);
      }
      goes_on = extend(&path, stage);
      if !goes_on { finished[id] = path.radiance; }
    }
    let slot = queue_slot(stage + 1u, goes_on, thread);
    if goes_on { put(path, id, slot, wave); }
  }
}

@compute @workgroup_size(8, 8)
fn gather(@builtin(global_invocation_id) place: vec3u) {
  if any(place.xy >= vec2u(settings.width)) { return; }
  let index = place.y * settings.width + place.x;
  var pixel = film[index];
  for (var sample = 0u; sample < settings.samples; sample++) {
    pixel = add_sample(pixel, finished[sample * settings.width * settings.width + index]);
  }
  film[index] = pixel;
}

fn put(path: Path, id: u32, slot: u32, wave: u32) {
  outgoing[slot] = vec4u(bitcast<vec3u>(path.origin), id);
  outgoing[slot + wave] = bitcast<vec4u>(vec4f(path.direction, path.density));
  outgoing[slot + 2u * wave] = vec4u(bitcast<vec3u>(path.throughput), path.random.state);
  outgoing[slot + 3u * wave] = vec4u(bitcast<vec3u>(path.radiance), path.random.increment);
}

// Returns the path's id.
fn take(path: ptr<function, Path>, slot: u32, wave: u32) -> u32 {
  let origin = incoming[slot];
  let direction = bitcast<vec4f>(incoming[slot + wave]);
  let throughput = incoming[slot + 2u * wave];
  let radiance = incoming[slot + 3u * wave];
  *path = Path(
    bitcast<vec3f>(origin.xyz),
    direction.xyz,
    bitcast<vec3f>(throughput.xyz),
    bitcast<vec3f>(radiance.xyz),
    direction.w,
    Random(throughput.w, radiance.w),
  );
  return origin.w;
}
