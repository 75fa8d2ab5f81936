// Plays one timing step, as backends/native/timer.py does in wgpu.

import { calibrate, takeProbes, takeSamples } from "./sampling.js";
import { Stopwatch } from "./stopwatch.js";

const MOVED = "@moved";
const COLUMNS_BEFORE_STAMPS = 4;

export class Timer {
  refusals = new Map();
  #spacers = [];

  /** `read(steps)` plays reads, and `explain(thrown)` gives the error that lies behind one. */
  constructor({ calls, device, program }, step, { read, explain }) {
    Object.assign(this, { calls, device, step, read, explain, batching: program.batching });
    this.arms = [...step.variants, step.twin ?? step.variants[0]];
    this.count = step.variants.length;
    this.stopwatch = new Stopwatch(calls, device.timestamps ? step.stamps : 0, step.batched);
  }

  async run(pace) {
    const { step, calls, batching } = this;
    calls.run(step.save ?? []);
    await this.device.raiseErrors();
    this.legal = [];
    for (const index of step.variants.keys()) if (await this.#canRun(index)) this.legal.push(index);
    let [rows, warmups, probes] = [[], 0, []];
    if (this.legal.length) {
      if (this.legal.includes(0)) calls.run(step.twin_filling ?? []);
      const onCpu = step.timed.quantity === "encode";
      const repeats = step.batched
        ? await calibrate(this, pace, batching, step.most_repeats, onCpu)
        : 1;
      ({ rows, warmups } = await takeSamples(this, pace, repeats));
      for (const index of this.legal) probes.push(...await this.#probe(index, repeats, pace));
    }
    this.#dropSpacers();
    this.stopwatch.close();
    const arrays = new Map([[step.name, table(rows)]]);
    if (probes.length) arrays.set(`${step.name}:probes`, table(probes));
    const carried = Object.fromEntries(
      step.variants.flatMap(({ probe }, i) =>
        probe ? [[step.timed.variants[i].name, probe.carried]] : []
      ),
    );
    return { timed: { ...step.timed, warmups, blocks: pace.blocks, carried }, arrays };
  }

  sample(arm, repeats) {
    return this.#sample(this.arms[arm], repeats);
  }

  /** In a new order and with new gaps, so that no variant keeps a lucky place. */
  move() {
    const { calls, step: { moves = {}, holders = [] } } = this;
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    calls.release(holders);
    const spacers = shuffled(Object.keys(moves)).map((handle) => {
      const size = 256 * (1 + Math.floor(Math.random() * this.batching.largest_gap / 256));
      const spacer = calls.gpu.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
      calls.run(moves[handle]);
      calls.replace(handle, MOVED);
      return spacer;
    });
    this.#dropSpacers();
    this.#spacers = spacers;
  }

  beforeLast(variant) {
    this.calls.run(this.step.variants[variant].restore);
  }

  afterLast(variant) {
    return this.read(this.step.variants[variant].reads);
  }

  async #sample(variant, repeats) {
    const row = await this.stopwatch.sample(variant, repeats);
    await this.device.raiseErrors();
    return row;
  }

  async #probe(variant, repeats, pace) {
    const { probe } = this.step.variants[variant];
    if (!probe || repeats === 1 || !this.device.timestamps) return [];
    this.calls.run(probe.keep_fresh);
    await this.sample(variant, repeats);
    this.calls.run(probe.keep_used);
    const samplers = [probe.fresh, probe.used].map((side) => (count) => this.#sample(side, count));
    const most = Math.min(repeats, probe.most_repeats);
    const rows = await takeProbes(variant, samplers, most, pace, this.batching);
    this.calls.release(probe.spares);
    return rows;
  }

  /** One that WebGPU refuses is left out. Its outputs are still read, as they stand. */
  async #canRun(index) {
    try {
      if (this.step.batched) await this.sample(index, 1);
      else this.stopwatch.script(this.step.variants[index], 1);
      await this.device.raiseErrors();
      return true;
    } catch (thrown) {
      const error = await this.explain(thrown);
      if (error.name === "GPUDeviceLost") throw error;
      this.refusals.set(this.step.timed.variants[index].name, error);
      this.beforeLast(index);
      await this.afterLast(index);
      return false;
    }
  }

  #dropSpacers() {
    this.#spacers.splice(0).forEach((spacer) => spacer.destroy());
  }
}

function table(rows) {
  const shape = [rows.length, rows[0]?.length ?? COLUMNS_BEFORE_STAMPS];
  return { dtype: "uint64", shape, data: BigUint64Array.from(rows.flat()) };
}

function shuffled(items) {
  return items.map((item) => [Math.random(), item]).sort(([a], [b]) => a - b).map(([, it]) => it);
}
