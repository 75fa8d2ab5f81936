// Plays the steps of any program, as backends/native/player.py does in wgpu.

import { emptyArray } from "./arrays.js";
import { Calls } from "./calls.js";
import { Device } from "./device.js";
import { Timer } from "./timer.js";

const LONGEST_MESSAGE = 2000;
const STAGING = "@staging";

/** Each kind of step is a method of the same name. */
export class Player {
  constructor(program, data, canvasFor) {
    Object.assign(this, { program, data, canvasFor });
  }

  async connect(options) {
    this.device = await Device.open(this.program.cases, options);
    this.calls = new Calls(this.device.gpu, this.program, this.data, this.canvasFor);
  }

  /** An error ends the steps and is returned, along with what was read before it. */
  async play(name, steps) {
    const result = { name, arrays: new Map(), reads: [], events: {}, timed: {}, errors: [] };
    Object.assign(this, { result, pending: new Map(), place: "" });
    try {
      await this.#steps(steps);
      await this.#confirm();
    } catch (thrown) {
      result.errors.push(this.#asSaved(await this.#explain(thrown)));
    }
    return result;
  }

  async #explain(thrown) {
    const reported = await this.device.raiseErrors().catch((error) => error);
    return await this.calls.shaderFailure() ?? reported ?? thrown;
  }

  #asSaved(error, preface = "") {
    const message = (preface + error.message.trim()).slice(0, LONGEST_MESSAGE);
    return { kind: error.name, message, place: error.place || this.place };
  }

  async #steps(steps) {
    for (const [index, step] of steps.entries()) {
      this.place = step.place ?? this.place;
      await this[step.type](step);
      // Waiting would hand a canvas's texture to the browser before the next step could read it.
      const readsCanvas = this.program.objects[steps[index + 1]?.source]?.lasting === false;
      if (!readsCanvas) await this.#confirm();
    }
  }

  #confirm() {
    return this.device.raiseErrors();
  }

  Calls({ calls }) {
    this.calls.run(calls);
  }

  async Repeat({ count, steps }) {
    for (let round = 0; round < count; round++) await this.#steps(steps);
  }

  async Read(step) {
    const { name, dtype, shape, rows, row, pitch } = step;
    const saved = this.pending.get(name) ?? { array: emptyArray(dtype, shape), filled: 0 };
    const bytes = new Uint8Array(saved.array.data.buffer);
    this.pending.set(name, saved);
    this.calls.run(step.calls);
    const staging = this.calls.get(STAGING);
    await staging.mapAsync(GPUMapMode.READ);
    const padded = staging.getMappedRange();
    for (let y = 0; y < rows; y++, saved.filled += row) {
      bytes.set(new Uint8Array(padded, y * pitch, row), saved.filled);
    }
    this.calls.release([STAGING]);
    // After an error a readback succeeds, with stale contents.
    await this.#confirm();
    if (saved.filled < bytes.length) return;
    this.result.arrays.set(name, saved.array);
    this.result.reads.push(step);
  }

  async ExpectError({ name, steps }) {
    this.result.events[name] = await this.#steps(steps).then(() => "none", (error) => error.name);
    await this.calls.shaderFailure();
  }

  async Recover({ name }) {
    const { gpu } = this.device;
    gpu.destroy();
    this.result.events[name] = (await gpu.lost).reason;
    await this.connect();
  }

  async Time(step) {
    const timer = new Timer(this, step, {
      read: (steps) => this.#steps(steps),
      explain: (thrown) => this.#explain(thrown),
    });
    const pace = this.device.identity.software ? step.software_pace : step.pace;
    const { timed, arrays } = await timer.run(pace);
    this.place = step.place ?? "";
    timed.refused = {};
    for (const [variant, error] of timer.refusals) {
      this.result.errors.push(this.#asSaved(error, `the variant '${variant}' was refused: `));
      timed.refused[variant] = this.#asSaved(error).message;
    }
    this.result.timed[step.name] = timed;
    arrays.forEach((array, name) => this.result.arrays.set(name, array));
  }

  /** Only a driver outside the page can see the screen. It adds the picture to the record. */
  async Screenshot({ name, canvas }) {
    await this.device.gpu.queue.onSubmittedWorkDone();
    const { number } = this.calls.get(canvas).canvas.dataset;
    await globalThis.driverScreenshot?.(`${this.result.name}/${name}`, number);
  }

  async Frames({ name, calls, drop, ...step }) {
    const keep = this.device.identity.software ? step.software_keep : step.keep;
    const times = [];
    while (times.length <= drop + keep) {
      times.push(await new Promise(requestAnimationFrame));
      this.calls.run(calls);
    }
    const data = Float64Array.from(times.slice(drop + 1), (time, i) => time - times[drop + i]);
    this.result.arrays.set(name, { dtype: "float64", shape: [keep], data });
  }
}
