// Takes one timed sample of a variant.

import { prepare, prepareWrite, readBack, submit } from "./encoding.js";

export class Stopwatch {
  /** With `span`, one pair of timestamps encloses the batch; otherwise each pass has a pair. */
  constructor(resources, variant, stamps, span) {
    Object.assign(this, { resources, variant, stamps, span, gpu: resources.gpu });
    if (stamps) {
      const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
      this.querySet = this.gpu.createQuerySet({ type: "timestamp", count: stamps });
      this.resolved = this.gpu.createBuffer({ size: 8 * stamps, usage });
    }
  }

  /** Encode ns, wait ns, then the raw timestamps, all as BigInt. */
  async sample(repeats) {
    const { gpu, resources, variant } = this;
    submit(resources, variant.setup);
    await gpu.queue.onSubmittedWorkDone();
    // Prepared after the wait, because a canvas's texture does not outlast one.
    const [open, body, close] = [variant.open, variant.body, variant.close]
      .map((commands) => commands.map((command) => prepare(resources, command)));
    const commands = [...open, ...repeated(body, repeats), ...close];
    const writes = repeated(variant.writes.map((write) => prepareWrite(resources, write)), repeats);
    const timestamps = this.#timestampWrites(commands.length);

    const start = performance.now();
    for (const write of writes) write();
    if (commands.length) {
      const encoder = gpu.createCommandEncoder();
      for (let i = 0; i < commands.length; i++) commands[i](encoder, timestamps[i]);
      gpu.queue.submit([encoder.finish()]);
    }
    const submitted = performance.now();
    await gpu.queue.onSubmittedWorkDone();
    const wait = nanoseconds(performance.now() - submitted);
    return [nanoseconds(submitted - start), wait, ...await this.#readStamps()];
  }

  #timestampWrites(count) {
    const writes = Array(count).fill(undefined);
    if (!this.stamps) return writes;
    const pairs = this.span ? [[0, count - 1]] : this.variant.body.flatMap(
      ({ type }, index) => type === "compute" || type === "render" ? [[index, index]] : [],
    );
    pairs.forEach(([first, last], number) => {
      (writes[first] ??= { querySet: this.querySet }).beginningOfPassWriteIndex = 2 * number;
      (writes[last] ??= { querySet: this.querySet }).endOfPassWriteIndex = 2 * number + 1;
    });
    return writes;
  }

  #readStamps() {
    if (!this.stamps) return [];
    return readBack(this.gpu, this.resolved.size, (encoder, staging) => {
      encoder.resolveQuerySet(this.querySet, 0, this.stamps, this.resolved, 0);
      encoder.copyBufferToBuffer(this.resolved, 0, staging, 0, staging.size);
    }, (bytes) => [...new BigUint64Array(bytes)]);
  }
}

function repeated(items, times) {
  return Array(times).fill(items).flat();
}

/** No browser's clock is finer than 1 µs; rounding to that drops the float's noise. */
function nanoseconds(milliseconds) {
  return BigInt(Math.round(milliseconds * 1000)) * 1000n;
}
