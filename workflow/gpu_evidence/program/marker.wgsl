// Carries a timestamp where the timed work starts or ends outside a pass.
// The pass needs a dispatch, because Metal gives an empty one no timestamps.
@compute @workgroup_size(1)
fn main() {}
