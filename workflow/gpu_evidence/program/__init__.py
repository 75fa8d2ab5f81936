"""A program: WebGPU's calls as data, and the compiler that makes one from a plan."""
