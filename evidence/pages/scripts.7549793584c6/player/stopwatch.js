// Takes timed samples of variants. They share one query set, as Metal allows only 32 at a time.

const QUERIES = "@timestamps";

export class Stopwatch {
  /** If `batched`, one pair of timestamps encloses the batch; otherwise each pass has a pair. */
  constructor(calls, stamps, batched) {
    Object.assign(this, { calls, stamps, batched, gpu: calls.gpu });
    if (stamps) {
      const { QUERY_RESOLVE, COPY_SRC, MAP_READ, COPY_DST } = GPUBufferUsage;
      this.querySet = this.gpu.createQuerySet({ type: "timestamp", count: stamps });
      this.resolved = this.gpu.createBuffer({ size: 8 * stamps, usage: QUERY_RESOLVE | COPY_SRC });
      this.staging = this.gpu.createBuffer({ size: 8 * stamps, usage: MAP_READ | COPY_DST });
    }
  }

  /** Encode ns, wait ns, then the raw timestamps, all as BigInt. */
  async sample(variant, repeats) {
    const { gpu, calls } = this;
    calls.run([...variant.renew, ...variant.setup]);
    await gpu.queue.onSubmittedWorkDone();
    // A timestamp does not wait for earlier writes, so they could reach into the span.
    const writesFirst = this.batched && this.stamps && variant.writes.length;
    const writing = writesFirst ? await this.#finishWrites(variant.writes, repeats) : 0;
    // Prepared after the waits, because a canvas's texture does not outlast one.
    const script = this.script(writesFirst ? { ...variant, writes: [] } : variant, repeats);

    const start = performance.now();
    for (let i = 0; i < script.length; i++) script[i]();
    const submitted = performance.now();
    // Both at once, as each answer from the browser's GPU process takes longer than a batch.
    const done = gpu.queue.onSubmittedWorkDone().then(() => performance.now());
    const [finished, stamps] = await Promise.all([done, this.#readStamps()]);
    const encoding = writing + submitted - start;
    return [nanoseconds(encoding), nanoseconds(finished - submitted), ...stamps];
  }

  close() {
    [this.querySet, this.resolved, this.staging].forEach((made) => made?.destroy());
  }

  script(variant, repeats) {
    const { calls } = this;
    const batch = (of) => [
      ...repeated(of(variant.writes), repeats),
      ...of(variant.before),
      ...repeated(of(variant.body), repeats),
      ...of(variant.after),
    ];
    const script = batch((part) => part.map((call) => calls.prepare(call)));
    if (!this.stamps) return script;
    const listed = batch((part) => part);
    calls.provide(QUERIES, this.querySet);
    for (const [index, timestampWrites] of this.#timestampWrites(listed)) {
      const call = listed[index];
      script[index] = calls.prepare({ ...call, args: [{ ...call.args[0], timestampWrites }] });
    }
    return script;
  }

  /** Gives the milliseconds that the calls took, without the wait. */
  async #finishWrites(writes, repeats) {
    const script = repeated(writes.map((call) => this.calls.prepare(call)), repeats);
    const start = performance.now();
    for (let i = 0; i < script.length; i++) script[i]();
    const taken = performance.now() - start;
    await this.gpu.queue.onSubmittedWorkDone();
    return taken;
  }

  /** By the position of the call that begins the pass. */
  #timestampWrites(listed) {
    const passes = listed.flatMap(({ method }, index) => method.endsWith("Pass") ? [index] : []);
    const pairs = this.batched ? [[passes[0], passes.at(-1)]] : passes.map((at) => [at, at]);
    const writes = new Map(pairs.flat().map((at) => [at, { querySet: { $object: QUERIES } }]));
    pairs.forEach(([first, last], number) => {
      writes.get(first).beginningOfPassWriteIndex = 2 * number;
      writes.get(last).endOfPassWriteIndex = 2 * number + 1;
    });
    return writes;
  }

  async #readStamps() {
    if (!this.stamps) return [];
    const { gpu, resolved, staging } = this;
    const encoder = gpu.createCommandEncoder();
    encoder.resolveQuerySet(this.querySet, 0, this.stamps, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, staging, 0, staging.size);
    gpu.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    const stamps = [...new BigUint64Array(staging.getMappedRange())];
    staging.unmap();
    return stamps;
  }
}

function repeated(items, times) {
  return Array(times).fill(items).flat();
}

/** No browser's clock is finer than 1 µs; rounding to that drops the float's noise. */
function nanoseconds(milliseconds) {
  return BigInt(Math.round(milliseconds * 1000)) * 1000n;
}
