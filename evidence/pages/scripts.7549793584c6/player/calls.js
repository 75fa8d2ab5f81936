// Makes a program's calls on one device, as backends/native/calls.py does in wgpu.

import { GpuFailure } from "./device.js";

export class Calls {
  #made;
  #unchecked = [];

  /** `canvasFor(label, [width, height])` gives the element that stands for a program's canvas. */
  constructor(gpu, program, data, canvasFor) {
    Object.assign(this, { gpu, program, data });
    this.canvasFormat = navigator.gpu.getPreferredCanvasFormat();
    this.#made = new Map([
      ["@device", gpu],
      ["@queue", gpu.queue],
      ["@canvasFormat", this.canvasFormat],
      ["@page", { getContext: (label, size) => canvasFor(label, size).getContext("webgpu") }],
    ]);
  }

  get(handle) {
    const known = this.#made.get(handle);
    if (known) return known;
    const creation = this.program.objects[handle];
    if (!creation) throw new Error(`The plan has no resource labelled "${handle}".`);
    this.run(creation.calls);
    const made = this.#made.get(handle);
    if (creation.lasting === false) this.#made.delete(handle);
    return made;
  }

  provide(handle, object) {
    this.#made.set(handle, object);
  }

  /** The object `next` takes the place of the one that `handle` stood for. */
  replace(handle, next) {
    this.release([handle]);
    this.#made.set(handle, this.#made.get(next));
    this.#made.delete(next);
  }

  run(calls) {
    for (const call of calls) this.prepare(call)();
  }

  /** Looks up what exists already, so that a timed span holds little but WebGPU's calls. */
  prepare({ on, method, args = [], result, count = 1, strides }) {
    // Its command buffers do not exist yet.
    if (method === "submit") return () => this.get(on).submit(this.#resolve(args[0]));
    const values = this.#resolve(args);
    if (count !== 1) {
      const loop = LOOPS[method] ?? anyLoop;
      return () => loop(this.get(on), count, values, strides ?? values.map(() => 0), method);
    }
    return () => {
      const target = this.get(on);
      const value = method === "writeMappedRange"
        ? writeMappedRange(target, ...values)
        : target[method](...values);
      if (result) this.#made.set(result, value);
      if (method === "createShaderModule") this.#unchecked.push([value, result]);
    };
  }

  release(handles) {
    for (const handle of handles) {
      this.#made.get(handle)?.destroy?.();
      this.#made.delete(handle);
    }
  }

  /** The compiler's own message says more than the errors that follow from it. */
  async shaderFailure() {
    for (const [module, handle] of this.#unchecked.splice(0)) {
      const { messages } = await module.getCompilationInfo();
      const error = messages.find(({ type }) => type === "error");
      if (!error) continue;
      const place = locate(this.program.shaders[handle] ?? [], error);
      return new GpuFailure("GPUValidationError", error.message, place);
    }
    return null;
  }

  #resolve(value) {
    if (Array.isArray(value)) return value.map((item) => this.#resolve(item));
    if (value === null || typeof value !== "object") return value;
    if (value.$object) return this.get(value.$object);
    if (value.$bytes) return new Uint8Array(this.data, ...value.$bytes);
    return Object.fromEntries(Object.entries(value).map(([k, item]) => [k, this.#resolve(item)]));
  }
}

function writeMappedRange(buffer, bytes, offset) {
  new Uint8Array(buffer.getMappedRange(offset, bytes.length)).set(bytes);
}

function anyLoop(target, count, first, strides, method) {
  const values = [...first];
  for (let n = 0; n < count; n++) {
    target[method](...values);
    for (let i = 0; i < values.length; i++) if (strides[i]) values[i] += strides[i];
  }
}

// A draw takes some 20 ns, and only a call that is spelt out gets the browser's fast path.
const LOOPS = {
  draw(pass, count, [a, b, c, d], [da, db, dc, dd]) {
    for (let n = 0; n < count; n++, a += da, b += db, c += dc, d += dd) pass.draw(a, b, c, d);
  },
  drawIndexed(pass, count, [a, b, c, d, e], [da, db, dc, dd, de]) {
    for (let n = 0; n < count; n++, a += da, b += db, c += dc, d += dd, e += de) {
      pass.drawIndexed(a, b, c, d, e);
    }
  },
};

function locate(files, { lineNum, linePos }) {
  let line = lineNum;
  for (const { name, lines, first_line: first = 1 } of files) {
    if (line <= lines) return `${name}:${first + line - 1}:${linePos}`;
    line -= lines;
  }
  return "";
}
