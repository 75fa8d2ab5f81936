// Times a batch of a page's frames or calls, with timestamps on the page's own passes.

import { passTime, presented, realNow, runFrameCallbacks } from "./clock.js";
import { after, commands, intercept, later, prototypeOf, unhooked } from "./hooks.js";
import { atRest } from "./pending.js";

const QUERIES = 4096;
const LONGEST_REST_MS = 250;
const soon = () => new Promise((resolve) => later(resolve, LONGEST_REST_MS));

/** The queries of one device. It has one set, as Metal allows only 32 at a time. */
class Watch {
  constructor(device) {
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ, STORAGE } = GPUBufferUsage;
    const buffer = (size, usage) => device.createBuffer({ size, usage });
    this.device = device;
    this.querySet = device.createQuerySet({ type: "timestamp", count: QUERIES });
    this.resolved = buffer(8 * QUERIES, QUERY_RESOLVE | COPY_SRC);
    this.staging = buffer(8 * QUERIES, MAP_READ | COPY_DST);
    this.word = buffer(4, STORAGE | COPY_DST);
    const module = device.createShaderModule({ code: settings.stopwatch.marker });
    this.pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
    const entries = [{ binding: 0, resource: { buffer: this.word } }];
    this.group = device.createBindGroup({ layout: this.pipeline.getBindGroupLayout(0), entries });
    this.reset();
  }

  reset() {
    this.used = 0;
    /** For each submission, the first query of each of its passes. */
    this.submissions = [];
    /** How many of those are ours, and hold only uploads. */
    this.uploads = 0;
  }

  stamp(encoding) {
    const index = this.used;
    this.used += 2;
    if (this.used > QUERIES) return undefined;
    encoding.queries.push(index);
    encoding.endsInCopy = false;
    const { querySet } = this;
    return { querySet, beginningOfPassWriteIndex: index, endOfPassWriteIndex: index + 1 };
  }

  /** A pass of our own, since a copy takes no timestamps. The clear ties it to the copy. */
  mark(encoder, encoding, side) {
    unhooked(() => {
      if (side === "end") encoder.clearBuffer(this.word);
      const pass = encoder.beginComputePass({ timestampWrites: this.stamp(encoding) });
      pass.setPipeline(this.pipeline);
      pass.setBindGroup(0, this.group);
      pass.dispatchWorkgroups(1);
      pass.end();
      if (side === "start") encoder.clearBuffer(this.word);
    });
  }

  /** Submits the copies that `encode` makes, between two passes. It must be called unhooked. */
  submitUploads(encode) {
    const [encoder, encoding] = [this.device.createCommandEncoder(), { queries: [] }];
    this.mark(encoder, encoding, "start");
    encode(encoder);
    this.mark(encoder, encoding, "end");
    this.device.queue.submit([encoder.finish()]);
    this.submissions.push(encoding.queries);
    this.uploads++;
  }

  /** Each submission's first and last timestamp, as text, since they exceed 2^53. */
  async spans() {
    const { device, querySet, resolved, staging } = this;
    const count = Math.min(this.used, QUERIES);
    if (!count) return [];
    await unhooked(() => {
      const encoder = device.createCommandEncoder();
      encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
      encoder.copyBufferToBuffer(resolved, 0, staging, 0, 8 * count);
      device.queue.submit([encoder.finish()]);
      return staging.mapAsync(GPUMapMode.READ);
    });
    const stamps = new BigUint64Array(unhooked(() => staging.getMappedRange()).slice(0));
    unhooked(() => staging.unmap());
    return this.submissions.map((queries) => {
      // Metal gives an empty pass zeros.
      const pairs = queries.map((at) => [stamps[at], stamps[at + 1]]).filter(([a, b]) => a && b);
      if (!pairs.length) return [];
      const first = pairs.map(([start]) => start).reduce((a, b) => a < b ? a : b);
      return [first, pairs.map(([, end]) => end).reduce((a, b) => a > b ? a : b)].map(String);
    }).filter((span) => span.length);
  }
}

export const watches = new Map();
/** By encoder, and then by its command buffer. */
const encodings = new WeakMap();
let batch = null;

function stampPasses() {
  intercept(GPUAdapter.prototype, "requestDevice", (proceed, adapter, [given]) => {
    if (!adapter.features.has("timestamp-query")) return proceed();
    const requiredFeatures = [...given?.requiredFeatures ?? [], "timestamp-query"];
    return proceed([{ ...given, requiredFeatures }]).then((device) => {
      watches.set(device, unhooked(() => new Watch(device)));
      return device;
    });
  });
  after(GPUDevice.prototype, "destroy", (_, device) => watches.delete(device));
  after(GPUDevice.prototype, "createCommandEncoder", (encoder, device) => {
    encodings.set(encoder, { watch: watches.get(device), queries: [] });
  });
  const Encoder = GPUCommandEncoder.prototype;
  const timed = (encoder) => batch && encodings.get(encoder)?.watch && encodings.get(encoder);
  for (const method of ["beginComputePass", "beginRenderPass"]) {
    intercept(Encoder, method, (proceed, encoder, [descriptor]) => {
      const encoding = timed(encoder);
      if (!encoding) return proceed();
      // A pass has room for one pair, so the page's own timestamps give way during a batch.
      const timestampWrites = { value: encoding.watch.stamp(encoding), enumerable: true };
      return proceed([Object.create(descriptor ?? {}, { timestampWrites })]);
    });
  }
  for (const method of Object.keys(Encoder).filter((name) => /^(copy|clear)/.test(name))) {
    intercept(Encoder, method, (proceed, encoder) => {
      const encoding = timed(encoder);
      if (encoding && !encoding.queries.length) encoding.watch.mark(encoder, encoding, "start");
      if (encoding) encoding.endsInCopy = true;
      return proceed();
    });
  }
  intercept(Encoder, "finish", (proceed, encoder) => {
    const encoding = timed(encoder);
    if (encoding?.endsInCopy) encoding.watch.mark(encoder, encoding, "end");
    const buffer = proceed();
    encodings.set(buffer, encodings.get(encoder));
    return buffer;
  });
  intercept(GPUQueue.prototype, "submit", (proceed, _, [given]) => {
    const buffers = [...given];
    const held = buffers.map(timed).filter((encoding) => encoding?.queries?.length);
    held[0]?.watch.submissions.push(held.flatMap(({ queries }) => queries));
    return proceed([buffers]);
  });
}

if (settings.stopwatch && prototypeOf("GPUDevice")) stampPasses();

export const isTiming = () => batch !== null;

commands.startBatch = () => {
  for (const watch of watches.values()) watch.reset();
  batch = { milliseconds: 0 };
};

/** Without waiting for the screen, which would only leave the GPU idle. */
commands.repeatFrames = async ([count, frameMs]) => {
  const start = realNow();
  for (let frame = 0; frame < count; frame++) {
    await passTime(frameMs);
    await runFrameCallbacks();
    await Promise.race([atRest(), soon()]);
  }
  batch.milliseconds += realNow() - start;
};

commands.repeatCall = ([expression, count]) => {
  const call = (0, eval)(`async () => (${expression.replace(/;\s*$/, "")}\n)`);
  const [start, own] = [realNow(), batch];
  own.calls = (async () => {
    for (let repeat = 0; repeat < count; repeat++) await call();
    own.milliseconds += realNow() - start;
    return { ended: true };
  })().catch((error) => ({ thrown: String(error) }));
};

/** Nothing, while the calls go on. They may be waiting for the clock. */
commands.callsOutcome = () => Promise.race([batch.calls, atRest(), soon()]);

commands.endBatch = async () => {
  const { milliseconds } = batch;
  batch = null;
  const devices = [];
  for (const watch of watches.values()) {
    const [passes, submitted] = [watch.used / 2, watch.submissions.flat().length];
    const works = watch.submissions.length > watch.uploads;
    devices.push({ passes, submitted, works, spans: await watch.spans() });
  }
  return { milliseconds, devices };
};

/** So that showing this batch does not run into the next sample. */
commands.present = presented;
