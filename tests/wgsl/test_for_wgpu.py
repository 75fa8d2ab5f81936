import numpy as np
import pytest

from bare_wgpu import dispatch
from gpu_evidence.program.webgpu import DEFAULT_LIMITS
from gpu_evidence.wgsl.for_wgpu import check_workgroup_limits, for_wgpu

OUT = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;"
MEMORY = f"""{OUT}
    override A = 3u; override B: u32;
    struct Cell {{ count: atomic<u32>, marks: array<vec3u, 3>, on: bool, m: mat2x2f }}
    struct Input {{ @builtin(local_invocation_index) lane: u32 }}
    var<workgroup> total: atomic<u32>;
    var<workgroup> grid: array<array<Cell, 5>, 7>;
    var<workgroup> row: array<u32, A * B  // split over two lines
        + 1u>;
    fn read_then_soil() -> u32 {{
      var sum = atomicExchange(&total, 1u);
      for (var i = 0u; i < 105u; i++) {{
        let cell = &grid[i % 7u][i / 7u % 5u];
        sum += (*cell).marks[i / 35u].z;
        (*cell).marks[i / 35u].z = 1u;
        if i < 35u {{
          sum += atomicExchange(&(*cell).count, 1u) + u32((*cell).on) + u32((*cell).m[1].y);
          (*cell).on = true;
          (*cell).m[1].y = 1.0;
        }}
      }}
      for (var i = 0u; i <= A * B; i++) {{ sum += row[i]; row[i] = 1u; }}
      return sum;
    }}
    @compute @workgroup_size(B, 2) fn main(
      @builtin(workgroup_id) row: vec3u, @builtin(local_invocation_id) id: vec3u
    ) {{ if id.x + id.y == 0u {{ out[row.x] = read_then_soil(); }} }}
    @compute @workgroup_size(1) fn by_struct(input: Input, @builtin(workgroup_id) group: vec3u) {{
      out[group.x + input.lane] = read_then_soil();
    }} // no line break after this comment"""
SIZED = f"""{OUT}
    override X = 1u; @id(1) override Y = 1u; override N = 1u;
    var<workgroup> a: array<vec3f, N + N>;
    var<workgroup> b: u32;
    var<workgroup> unused: array<u32, 4096>;
    @compute @workgroup_size(X, Y, 2) fn main() {{ out[0] = b + u32(a[0].x); }}"""


@pytest.mark.parametrize("entry", ["main", "by_struct"])
def test_workgroup_memory_starts_as_zeros(entry):
    options = {"workgroups": 64, "constants": {"B": 9}, "entry": entry}
    (sums,) = dispatch(for_wgpu(MEMORY), np.ones(64, np.uint32), **options)
    assert not sums.any()


def test_any_pointer_can_be_passed_as_in_a_browser():
    code = f"""requires unrestricted_pointer_parameters; {OUT}
        struct Cell {{ words: array<u32, 2> }}
        var<workgroup> cells: array<Cell, 3>;
        fn add(to: ptr<workgroup, u32>, n: u32) {{ *to += n; }}
        fn fill(cells: ptr<workgroup, Cell>, n: u32) {{
          for (var i = 0; i < 2; i++) {{ add(&(*cells).words[i], n + u32(i)); }}
        }}
        fn double(p: ptr<function, u32>) -> u32 {{ *p *= 2u; return *p; }}
        fn second(p: ptr<function, array<u32, 2>>) -> u32 {{ return double(&p[1]); }}
        fn save(to: ptr<storage, array<u32>, read_write>, from_: ptr<workgroup, Cell>, at: u32) {{
          to[at] = 100u * arrayLength(to) + 10u * from_.words[0] + from_.words[1];
        }}
        @compute @workgroup_size(1) fn main() {{
          var i = 1u;
          let kept = &cells[i];
          fill(&cells[double(&i)], 3u);
          fill(kept, 5u);
          for (var k = 0u; k < 3u; k++) {{ save(&out, &cells[k], k); }}
          var local = Cell(array(1u, 4u));
          out[3] = second(&local.words) + local.words[1];
        }}"""
    (out,) = dispatch(for_wgpu(code), np.zeros(4, np.uint32))
    assert out.tolist() == [400, 456, 434, 16]


def test_lines_keep_their_numbers():
    code = f"enable\n  subgroups, f16; /* enable subgroups; */\n{MEMORY}"
    before, after = code.splitlines(), for_wgpu(code).splitlines()
    assert after[:2] == ["enable f16;", " /* enable subgroups; */"]
    assert after[len(before) - 1] == before[-1]


@pytest.mark.parametrize(
    "code", ["var<workgroup> a: u32 fn", "var<workgroup> a: Missing; " + SIZED, "fn plain() {}"]
)
def test_what_is_broken_or_needs_nothing_is_unchanged(code):
    code = code.replace("var<workgroup> a: array<vec3f, N + N>;", "")
    assert for_wgpu(code) == code


def test_workgroup_limits_hold_as_in_chrome(open_page, tmp_path):
    trials = [
        *({"X": x} for x in (0, 128, 129, 257)),
        *({"X": 8, "1": y} for y in (16, 17)),
        *({"N": n} for n in (0, 511, 512)),
    ]
    (tmp_path / "blank.html").write_text("")
    in_chrome = open_page((tmp_path / "blank.html").as_uri()).evaluate(
        """async ([code, trials]) => {
          const device = await (await navigator.gpu.requestAdapter()).requestDevice();
          const module = device.createShaderModule({ code });
          const make = (constants) =>
            device.createComputePipelineAsync({ layout: "auto", compute: { module, constants } });
          return (await Promise.allSettled(trials.map(make))).map((r) => r.status == "fulfilled");
        }""",
        [SIZED, trials],
    )

    def accepts(constants):
        try:
            check_workgroup_limits(SIZED, None, constants, DEFAULT_LIMITS)
        except ValueError:
            return False
        return True

    assert list(map(accepts, trials)) == in_chrome
    assert in_chrome.count(True) == 3


def test_a_refusal_names_the_limit():
    with pytest.raises(ValueError, match=r"16400 bytes.*maxComputeWorkgroupStorageSize \(16384\)"):
        check_workgroup_limits(SIZED, "main", {"N": 512}, DEFAULT_LIMITS)
