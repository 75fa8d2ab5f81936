"""The wgpu player. `page/` holds its twin for the browser."""
