// Creates a plan's resources on one device, each at its first use.

import { GpuFailure } from "./device.js";

export class Resources {
  #made = new Map();
  #unchecked = [];

  /** `canvasFor(name, [width, height])` gives the element that stands for a plan's canvas. */
  constructor(gpu, descriptors, data, canvasFor) {
    Object.assign(this, { gpu, descriptors, data, canvasFor });
    this.canvasFormat = navigator.gpu.getPreferredCanvasFormat();
  }

  get(name) {
    if (!this.#made.has(name)) {
      const descriptor = this.descriptors[name];
      if (!descriptor) throw new Error(`The plan has no resource labelled "${name}".`);
      this.#made.set(name, this[descriptor.type](name, descriptor));
    }
    return this.#made.get(name);
  }

  /** A canvas hands out a new texture for every frame. */
  textureOf(name) {
    const made = this.get(name);
    return made.getCurrentTexture?.() ?? made;
  }

  bytesOf({ offset, size }) {
    return new Uint8Array(this.data, offset, size);
  }

  release(names) {
    for (const name of names) {
      this.#made.get(name)?.destroy?.();
      this.#made.delete(name);
    }
  }

  /** The compiler's own message says more than the errors that follow from it. */
  async shaderFailure() {
    for (const { module, files } of this.#unchecked.splice(0)) {
      const { messages } = await module.getCompilationInfo();
      const error = messages.find(({ type }) => type === "error");
      if (!error) continue;
      return new GpuFailure("GPUValidationError", error.message, locate(error, files));
    }
    return null;
  }

  shader(label, { code, files }) {
    const module = this.gpu.createShaderModule({ label, code });
    this.#unchecked.push({ module, files });
    return module;
  }

  buffer(label, { size, usage, data }) {
    const buffer = this.gpu.createBuffer({ label, size, usage, mappedAtCreation: Boolean(data) });
    if (data) {
      new Uint8Array(buffer.getMappedRange()).set(this.bytesOf(data));
      buffer.unmap();
    }
    return buffer;
  }

  texture(label, { size, format, usage, data }) {
    const texture = this.gpu.createTexture({ label, size, format, usage });
    if (data) {
      const layout = { bytesPerRow: data.size / size[1] };
      this.gpu.queue.writeTexture({ texture }, this.bytesOf(data), layout, size);
    }
    return texture;
  }

  canvas(label, { size }) {
    const context = this.canvasFor(label, size).getContext("webgpu");
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    context.configure({ device: this.gpu, format: this.canvasFormat, usage });
    return context;
  }

  sampler(label, { descriptor }) {
    return this.gpu.createSampler({ label, ...descriptor });
  }

  compute(label, { shader, layout: entries, stage }) {
    const layout = entries
      ? this.gpu.createPipelineLayout({
        bindGroupLayouts: [this.gpu.createBindGroupLayout({ entries })],
      })
      : "auto";
    const compute = { module: this.get(shader), ...stage };
    return this.gpu.createComputePipeline({ label, layout, compute });
  }

  render(label, { shader, vertex, fragment, targets: declared, state }) {
    const module = this.get(shader);
    const targets = declared.map((target) =>
      target.format === "canvas" ? { ...target, format: this.canvasFormat } : target
    );
    return this.gpu.createRenderPipeline({
      label,
      layout: "auto",
      vertex: { module, ...vertex },
      fragment: { module, targets, ...fragment },
      ...state,
    });
  }

  group(label, { pipeline, index, entries: declared }) {
    const entries = declared.map(({ binding, resource, offset, size }) => {
      const made = this.get(resource);
      const bound = made instanceof GPUBuffer ? { buffer: made, offset, size } : made;
      return { binding, resource: made.createView?.() ?? bound };
    });
    const layout = this.get(pipeline).getBindGroupLayout(index);
    return this.gpu.createBindGroup({ label, layout, entries });
  }
}

function locate({ lineNum, linePos }, files) {
  let line = lineNum;
  for (const { name, lines } of files) {
    if (line <= lines) return `${name}:${line}:${linePos}`;
    line -= lines;
  }
  return "";
}
