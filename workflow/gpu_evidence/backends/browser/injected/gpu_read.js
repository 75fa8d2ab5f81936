// Reads a buffer or a texture by its label, straight from the GPU.

import { asTheDriver } from "./gpu_watch.js";
import { after, commands, intercept, packed, prototypeOf, recorder, reportError } from "./hooks.js";

const MOST_LABELS = 200;
const deviceOf = new WeakMap();
/** Those that the page made without COPY_SRC, and must still not copy from. */
const widened = new WeakSet();
const alive = { Buffer: new Set(), Texture: new Set() };
const labelsSeen = { Buffer: new Set(), Texture: new Set() };

function noteLabel(kind, resource) {
  if (labelsSeen[kind].size < MOST_LABELS) labelsSeen[kind].add(resource.label);
  if (settings.labels[kind].includes(resource.label)) alive[kind].add(resource);
  else alive[kind].delete(resource);
}

/** A label can be given at any time, so everything of this kind has to be readable. */
function makeReadable(kind, copySource, excluding) {
  const prototype = prototypeOf(`GPU${kind}`);
  intercept(GPUDevice.prototype, `create${kind}`, (proceed, device, [descriptor]) => {
    const { usage } = descriptor;
    const widen = usage && !(usage & (copySource | excluding));
    const resource = widen
      ? proceed([Object.create(descriptor, { usage: { value: usage | copySource } })])
      : proceed();
    if (widen) widened.add(Object.defineProperty(resource, "usage", { value: usage }));
    deviceOf.set(resource, device);
    noteLabel(kind, resource);
    return resource;
  });
  const label = Object.getOwnPropertyDescriptor(prototype, "label");
  after(label, "set", (_, resource) => deviceOf.has(resource) && noteLabel(kind, resource));
  Object.defineProperty(prototype, "label", label);
  after(prototype, "destroy", (_, resource) => alive[kind].delete(resource));

  for (const target of ["Buffer", "Texture"]) {
    after(GPUCommandEncoder.prototype, `copy${kind}To${target}`, (_, encoder, [from]) => {
      const source = from.buffer ?? from.texture ?? from;
      if (widened.has(source) && !ours.has(encoder)) {
        reportError("GPUValidationError", `"${source.label}" is copied from, but lacks COPY_SRC`);
      }
    });
  }
}

const ours = new WeakSet();
if (globalThis.GPUDevice && settings.labels.Buffer.length) {
  makeReadable("Buffer", GPUBufferUsage.COPY_SRC, GPUBufferUsage.MAP_READ);
}
if (globalThis.GPUDevice && settings.labels.Texture.length) {
  makeReadable("Texture", GPUTextureUsage.COPY_SRC, GPUTextureUsage.TRANSIENT_ATTACHMENT ?? 0);
}

async function mapped(buffer, size, mark) {
  await buffer.mapAsync(GPUMapMode.READ, 0, size);
  const bytes = recorder.capturedRange(buffer, size, mark).slice(0);
  buffer.unmap();
  return packed(bytes);
}

async function copiedOut(resource, size, mark, copy) {
  const device = deviceOf.get(resource);
  const staging = await asTheDriver(device, (encoder) => {
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const buffer = device.createBuffer({ size, usage });
    ours.add(encoder);
    copy(encoder, buffer);
    return buffer;
  });
  return mapped(staging, size, mark).finally(() => staging.destroy());
}

/** Textures of our own that stand for something else, such as a canvas. */
const standIns = new Map();

export function makeReadableAs(kind, label, texture, device) {
  standIns.set(`${kind} ${label}`, [texture]);
  deviceOf.set(texture, device);
}

const labelled = (kind, label) =>
  standIns.get(`${kind} ${label}`) ??
    [...alive[kind] ?? []].filter((found) => found.label === label);

commands.labels = ([kind]) => [...labelsSeen[kind]].filter(Boolean);

commands.describe = ([kind, label]) =>
  labelled(kind, label).map((found) => ({
    format: found.format,
    opaque: found.opaque ?? false,
    samples: found.sampleCount,
    mapped: kind === "Buffer" && found.mapState !== "unmapped",
  }));

commands.readBuffer = ([label, index, mark]) => {
  const buffer = labelled("Buffer", label)[index];
  // WebGPU copies whole words only.
  const size = buffer.size - buffer.size % 4;
  if (buffer.usage & GPUBufferUsage.MAP_READ) return mapped(buffer, size, mark);
  return copiedOut(buffer, size, mark, (encoder, to) => {
    encoder.copyBufferToBuffer(buffer, 0, to, 0, size);
  });
};

commands.readTexture = async ([kind, label, index, mipLevel, aspect, texelBytes, mark]) => {
  const texture = labelled(kind, label)[index];
  const shrunk = (length) => Math.max(1, length >> mipLevel);
  const [width, height] = [shrunk(texture.width), shrunk(texture.height)];
  const layers = texture.depthOrArrayLayers;
  const depth = texture.dimension === "3d" ? shrunk(layers) : layers;
  const bytesPerRow = Math.ceil(width * texelBytes / 256) * 256;
  const data = await copiedOut(texture, bytesPerRow * height * depth, mark, (encoder, buffer) => {
    const to = { buffer, bytesPerRow, rowsPerImage: height };
    encoder.copyTextureToBuffer({ texture, mipLevel, aspect }, to, [width, height, depth]);
  });
  return { ...data, shape: [depth, height, width] };
};
