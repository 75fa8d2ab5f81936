// What a full-size run asks of a GPU, and whether this one can give it.

// Full sizes are set for a GPU of some 50 TFLOP/s. Under a tenth of that, a submission can last
// for seconds, in which a desktop does not redraw.
const LEAST_TERAFLOPS = 5;
const [THREADS, FLOPS_PER_THREAD, LONG_ENOUGH_MS, MOST_WORKGROUPS] = [256, 32 * 1024, 40, 65535];
const ARITHMETIC = `
@group(0) @binding(0) var<storage, read_write> sink: f32;

@compute @workgroup_size(${THREADS})
fn main(@builtin(global_invocation_id) id: vec3u) {
  var x = vec4f(f32(id.x)) + vec4f(0, 1, 2, 3);
  for (var i = 0; i < 1024; i++) {
    x = fma(x, x, x.yzwx);
    x = fma(x, x, x.yzwx);
    x = fma(x, x, x.yzwx);
    x = fma(x, x, x.yzwx);
  }
  if dot(x, x) == -1 { sink = x.x; }
}`;

export function needsOf({ cases, objects }) {
  const sizeOf = (handle) => {
    const [{ method, args }] = objects[handle].calls;
    return method === "createBuffer" ? args[0].size : 0;
  };
  const largest = Math.max(0, ...Object.keys(objects).map(sizeOf));
  const features = new Set(cases.flatMap(({ optional, features }) => optional ? [] : features));
  const needs = [`buffers of up to ${Math.ceil(largest / 2 ** 20)} MiB each`, ...features];
  return `This is the full-size run, of ${cases.length} cases. It needs a fast GPU, with ` +
    `${needs.join(" and ")}, and may keep it busy for minutes. Leave the tab in front.`;
}

/** Null if the adapter will do. With `mayTry` it is only slow. */
export async function weaknessOf(device, { cases }) {
  if (device.identity.software) {
    return { reason: "This adapter is software, on which that would take hours." };
  }
  const [lacking] = cases.flatMap((planned) => planned.optional ? [] : device.lacks(planned));
  if (lacking) return { reason: `This GPU lacks ${lacking}.` };
  const speed = await teraflops(device.gpu);
  if (speed >= LEAST_TERAFLOPS) return null;
  const reason = `This GPU does about ${speed.toPrecision(2)} TFLOP/s. ` +
    `Under ${LEAST_TERAFLOPS}, the run may freeze your screen.`;
  return { reason, mayTry: true };
}

/** The work starts small and grows, so that the test itself freezes nothing. */
async function teraflops(gpu) {
  const module = gpu.createShaderModule({ code: ARITHMETIC });
  const pipeline = await gpu.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const buffer = gpu.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE });
  const entries = [{ binding: 0, resource: { buffer } }];
  const bindings = gpu.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const milliseconds = async (workgroups) => {
    const encoder = gpu.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(workgroups);
    pass.end();
    const start = performance.now();
    gpu.queue.submit([encoder.finish()]);
    await gpu.queue.onSubmittedWorkDone();
    return performance.now() - start;
  };
  await milliseconds(1);
  // A browser may take its time to answer, even for no work.
  const idle = await milliseconds(1);
  for (let workgroups = 4;; workgroups = Math.min(4 * workgroups, MOST_WORKGROUPS)) {
    const busy = Math.max(await milliseconds(workgroups) - idle, 1);
    if (busy >= LONG_ENOUGH_MS || workgroups === MOST_WORKGROUPS) {
      return workgroups * THREADS * FLOPS_PER_THREAD / busy / 1e9;
    }
  }
}
