from gpu_evidence.wgsl.bindings import read_only_bindings

CODE = """
    @group(0) @binding(0) var<uniform> a: f32;
    @binding(1u) @group(2) var<storage> b: array<f32>;
    @group(0) @binding(2) var<storage, /* read */ read_write> c: array<f32>;
    @group(0) @binding(3) var d: texture_storage_2d<r32uint, write>;
    @group(0) @binding(4) var e: texture_2d<f32>;
    alias Target = texture_storage_2d<r32uint, write>;
    @group(0) @binding(5) var f: Target;
    @group(0) @binding(2) var<storage> c_for_another_entry_point: array<f32>;
    // @group(0) @binding(6) var<uniform> g: f32;
"""


def test_only_what_is_surely_never_written_counts_as_read_only():
    assert read_only_bindings(CODE) == {(0, 0), (2, 1), (0, 4)}
    assert not read_only_bindings(CODE + "@group(0) @binding(N) var<storage, read_write> h: f32;")
