"""The wgpu player. `page/player/` holds its twin for the browser."""
