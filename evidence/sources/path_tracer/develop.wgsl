// Reduces the film to cells: each cell's mean radiance and the standard error of that mean.

struct Layout { width: u32, cells: u32 }
struct Pixel { sum: vec3f, samples: u32, squares: vec3f }
struct Cell { mean: vec3f, samples: f32, error: vec3f }

@group(0) @binding(0) var<uniform> grid: Layout;
@group(0) @binding(1) var<storage, read> film: array<Pixel>;
@group(0) @binding(2) var<storage, read_write> cells: array<Cell>;
@group(0) @binding(3) var<storage, read_write> halves: array<array<u32, 3>>;

@compute @workgroup_size(8, 8)
fn in_floats(@builtin(global_invocation_id) place: vec3u) {
  cells[place.y * grid.cells + place.x] = cell_at(place.xy);
}

// Three means and three errors as f16, which halves the evidence.
@compute @workgroup_size(8, 8)
fn in_halves(@builtin(global_invocation_id) place: vec3u) {
  let cell = cell_at(place.xy);
  halves[place.y * grid.cells + place.x] = array(
    pack2x16float(cell.mean.rg),
    pack2x16float(vec2f(cell.mean.b, cell.error.r)),
    pack2x16float(cell.error.gb),
  );
}

// `samples` is that of the pixel with the fewest.
fn cell_at(place: vec2u) -> Cell {
  let side = grid.width / grid.cells;
  var means = vec3f(0.0);
  var variances = vec3f(0.0);
  var fewest = 1e30;
  for (var i = 0u; i < side * side; i++) {
    let pixel = film[(place.y * side + i / side) * grid.width + place.x * side + i % side];
    let n = f32(pixel.samples);
    let mean = pixel.sum / max(n, 1.0);
    means += mean;
    variances += max(pixel.squares / max(n, 1.0) - mean * mean, vec3f(0.0)) / max(n - 1.0, 1.0);
    fewest = min(fewest, n);
  }
  return Cell(means / f32(side * side), fewest, sqrt(variances) / f32(side * side));
}
