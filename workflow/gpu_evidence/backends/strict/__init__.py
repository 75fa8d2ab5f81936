"""The strict backend: wgpu, with shaders rewritten to report what WGSL leaves undefined.

`instrument.py` rewrites an entry point, and `player.py` plays a program with the result.
"""
