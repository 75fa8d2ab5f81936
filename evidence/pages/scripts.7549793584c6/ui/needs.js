// What a full-size run asks of a GPU, and whether this one can give it.

// Full sizes are set for a GPU of some 50 TFLOP/s. Under a tenth of that, a submission can last
// for seconds, in which a desktop does not redraw.
const LEAST_TERAFLOPS = 5;
const [THREADS, LONG_ENOUGH_MS, LONGEST_SIDE, TRIES] = [256, 40, 2048, 3];
const [VECTORS, TURNS, STEPS_PER_TURN] = [["a", "b", "c", "d"], 128, 8];
const FLOPS_PER_THREAD = 2 * 4 * VECTORS.length * TURNS * STEPS_PER_TURN;
const STEP = VECTORS.map((x) => `${x} = fma(${x}, ${x}, addend);`).join(" ");
// With this addend each value creeps up to 1/2, so none gets large or tiny, and no total passes 8.
const [ADDEND, LIMIT] = [0.25, 9];
// Sixteen independent chains keep a GPU's pipelines full. No compiler can shorten them, as they
// are not linear, or drop them, as only the buffer says that the total is never stored.
const ARITHMETIC = `
struct Numbers { addend: f32, limit: f32, total: f32 }
@group(0) @binding(0) var<storage, read_write> numbers: Numbers;

@compute @workgroup_size(${THREADS})
fn main(@builtin(local_invocation_index) thread: u32) {
  let addend = vec4f(numbers.addend);
  var a = (f32(thread) / ${THREADS} + vec4f(1, 2, 3, 4)) / 64;
  var b = a + 0.0625;
  var c = a + 0.125;
  var d = a + 0.1875;
  for (var turn = 0; turn < ${TURNS}; turn++) {
    ${STEP.repeat(STEPS_PER_TURN)}
  }
  let total = dot(a + b + c + d, vec4f(1));
  if total > numbers.limit { numbers.total = total; }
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
export async function teraflops(gpu) {
  const module = gpu.createShaderModule({ code: ARITHMETIC });
  const pipeline = await gpu.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const { STORAGE, COPY_DST } = GPUBufferUsage;
  const buffer = gpu.createBuffer({ size: 12, usage: STORAGE | COPY_DST });
  gpu.queue.writeBuffer(buffer, 0, Float32Array.of(ADDEND, LIMIT));
  const entries = [{ binding: 0, resource: { buffer } }];
  const bindings = gpu.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const milliseconds = async (side) => {
    const encoder = gpu.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(side, side);
    pass.end();
    const start = performance.now();
    gpu.queue.submit([encoder.finish()]);
    await gpu.queue.onSubmittedWorkDone();
    return performance.now() - start;
  };
  // A browser may take its time to answer, even for no work, and now and then takes longer.
  const quickest = async (side) => {
    let least = Infinity;
    for (let n = 0; n < TRIES; n++) least = Math.min(least, await milliseconds(side));
    return least;
  };
  await milliseconds(1);
  const idle = await quickest(1);
  for (let side = 2;; side *= 2) {
    const isLast = side === LONGEST_SIDE;
    if (!isLast && await milliseconds(side) - idle < LONG_ENOUGH_MS) continue;
    const busy = await quickest(side) - idle;
    if (isLast || busy >= LONG_ENOUGH_MS / 2) {
      return side * side * THREADS * FLOPS_PER_THREAD / Math.max(busy, 1) / 1e9;
    }
  }
}
