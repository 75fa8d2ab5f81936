// Runs the steps of any plan, as measure/native/player.py does natively.

import { emptyArray } from "./arrays.js";
import { Device } from "./device.js";
import { prepareWrite, readBack, submit } from "./encoding.js";
import { Resources } from "./resources.js";
import { takeSamples } from "./sampling.js";
import { Stopwatch } from "./stopwatch.js";

const LONGEST_MESSAGE = 2000;

export class Player {
  constructor(plan, data, canvasFor) {
    Object.assign(this, { plan, data, canvasFor });
  }

  async connect(options) {
    this.device = await Device.open(this.plan.cases, options);
    this.resources = new Resources(this.device.gpu, this.plan.resources, this.data, this.canvasFor);
  }

  /** An error ends the steps and is returned, along with what was read before it. */
  async play(name, steps) {
    const result = { name, arrays: new Map(), reads: [], events: {}, timed: {}, errors: [] };
    Object.assign(this, { result, pending: new Map(), place: "" });
    try {
      await this.#steps(steps);
      await this.#confirm();
    } catch (thrown) {
      const reported = await this.device.raiseErrors().catch((error) => error);
      const error = await this.resources.shaderFailure() ?? reported ?? thrown;
      const message = error.message.trim().slice(0, LONGEST_MESSAGE);
      result.errors.push({ kind: error.name, message, place: error.place || this.place });
    }
    return result;
  }

  async #steps(steps) {
    for (const [index, step] of steps.entries()) {
      this.place = step.place ?? this.place;
      await this[step.type](step);
      // Waiting would hand a canvas's texture to the browser before the next step could read it.
      const next = steps[index + 1];
      if (this.plan.resources[next?.source]?.type !== "canvas") await this.#confirm();
    }
  }

  #confirm() {
    return this.device.raiseErrors();
  }

  write(step) {
    prepareWrite(this.resources, step)();
  }

  submit({ commands }) {
    submit(this.resources, commands);
  }

  async repeat({ count, steps }) {
    for (let round = 0; round < count; round++) await this.#steps(steps);
  }

  async read(step) {
    const { name, dtype, shape, offset, rows, row, pitch } = step;
    const source = this.resources.textureOf(step.source);
    const saved = this.pending.get(name) ?? { array: emptyArray(dtype, shape), filled: 0 };
    const bytes = new Uint8Array(saved.array.data.buffer);
    this.pending.set(name, saved);
    await readBack(this.device.gpu, rows * pitch, (encoder, buffer) => {
      if (source instanceof GPUBuffer) {
        encoder.copyBufferToBuffer(source, offset, buffer, 0, pitch);
      } else {
        const target = { buffer, bytesPerRow: pitch };
        encoder.copyTextureToBuffer({ texture: source }, target, [source.width, source.height]);
      }
    }, (padded) => {
      for (let y = 0; y < rows; y++, saved.filled += row) {
        bytes.set(new Uint8Array(padded, y * pitch, row), saved.filled);
      }
    });
    // After an error a readback succeeds, with stale contents.
    await this.#confirm();
    if (saved.filled < bytes.length) return;
    this.result.arrays.set(name, saved.array);
    this.result.reads.push(step);
  }

  async expect_error({ name, steps }) {
    this.result.events[name] = await this.#steps(steps).then(() => "none", (error) => error.name);
    await this.resources.shaderFailure();
  }

  async recover({ name }) {
    const { gpu } = this.device;
    gpu.destroy();
    this.result.events[name] = (await gpu.lost).reason;
    await this.connect();
  }

  async time(step) {
    const { timed, variants } = step;
    const stamps = this.device.timestamps ? step.stamps : 0;
    const samplers = variants.map((variant) => {
      const stopwatch = new Stopwatch(this.resources, variant, stamps, Boolean(timed.margin));
      return async (repeats) => {
        const row = await stopwatch.sample(repeats);
        await this.#confirm();
        return row;
      };
    });
    this.result.timed[step.name] = timed;
    const table = await takeSamples({
      timed,
      samplers,
      batching: this.plan.batching,
      pace: this.device.identity.software ? step.software_pace : step.pace,
      afterLast: (variant) => this.#steps(variants[variant].reads),
    });
    this.result.arrays.set(step.name, table);
  }

  /** Only a driver outside the page can see the screen. It adds the picture to the record. */
  async screenshot({ name, canvas }) {
    await this.device.gpu.queue.onSubmittedWorkDone();
    const { number } = this.resources.get(canvas).canvas.dataset;
    await globalThis.driverScreenshot?.(`${this.result.name}/${name}`, number);
  }

  async frames({ name, commands, drop, ...step }) {
    const keep = this.device.identity.software ? step.software_keep : step.keep;
    const times = [];
    while (times.length <= drop + keep) {
      times.push(await new Promise(requestAnimationFrame));
      submit(this.resources, commands);
    }
    const data = Float64Array.from(times.slice(drop + 1), (time, i) => time - times[drop + i]);
    this.result.arrays.set(name, { dtype: "float64", shape: [keep], data });
  }
}
