// A thread per pixel. A finished path is replaced within the same loop, so lanes stay busy.

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) place: vec3u) {
  if any(place.xy >= vec2u(settings.width)) { return; }
  let index = place.y * settings.width + place.x;
  var pixel = film[index];
  let end = pixel.samples + settings.samples;
  var path = camera_path(place.xy, pixel.samples);
  var depth = 0u;
  while pixel.samples < end {
    if extend(&path, depth) {
      depth++;
    } else {
      pixel = add_sample(pixel, path.radiance);
      path = camera_path(place.xy, pixel.samples);
      depth = 0u;
    }
  }
  film[index] = pixel;
}
