// Keeps a copy of what each canvas was last drawn with, since presenting takes its texture away.

import { makeReadableAs } from "./gpu_read.js";
import { after, commands, intercept, prototypeOf, realm, unhooked } from "./hooks.js";
import { isTiming } from "./stopwatch.js";

const names = new WeakMap();
let named = 0;

/** A canvas keeps its name when it is handed to a worker. */
function nameOf(canvas) {
  if (!names.has(canvas)) names.set(canvas, `${realm} ${named++}`);
  return names.get(canvas);
}

/** The names of the `OffscreenCanvas`es that no element stands for. */
const detached = new Set();

commands.nameCanvases = (elements) => elements.map(nameOf);
commands.detachedCanvases = () => [...detached];

/** By canvas: its device, its latest texture, and our copy of that. */
const surfaces = new WeakMap();
const current = new Set();
let copyIsDue = false;

function replaceCopy(surface, { width, height, format }) {
  const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
  surface.copy?.destroy();
  surface.copy = surface.device.createTexture({ size: [width, height], format, usage });
  surface.copy.opaque = surface.opaque;
  makeReadableAs("Canvas", nameOf(surface.canvas), surface.copy, surface.device);
}

function keepCopy(surface) {
  const { device, texture } = surface;
  const { width, height } = texture;
  if (["width", "height", "format"].some((key) => surface.copy?.[key] !== texture[key])) {
    replaceCopy(surface, texture);
  }
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToTexture({ texture }, { texture: surface.copy }, [width, height]);
  device.queue.submit([encoder.finish()]);
}

function keepCopies() {
  copyIsDue = false;
  for (const surface of current) {
    const { device, texture } = surface;
    // Only WebGPU's refusal tells that a texture has been presented, and it leaves the copy be.
    const refusal = unhooked(() => {
      device.pushErrorScope("validation");
      keepCopy(surface);
      return device.popErrorScope();
    });
    refusal.then((error) => error && surface.texture === texture && current.delete(surface));
  }
}

/** A canvas that is sized or configured loses its picture, and so must our copy. */
function wipe(surface) {
  // What a detached one drew has been handed on by then.
  if (!surface || detached.has(nameOf(surface.canvas))) return;
  if (copyIsDue) keepCopies();
  current.delete(surface);
  if (surface.copy && !isTiming()) unhooked(() => replaceCopy(surface, surface.copy));
}

function copySoon() {
  if (copyIsDue || !current.size || isTiming()) return;
  copyIsDue = true;
  queueMicrotask(() => copyIsDue && keepCopies());
}

function watchCanvases() {
  const context = prototypeOf("GPUCanvasContext");
  intercept(context, "configure", (proceed, target, [given]) => {
    const usage = (given.usage ?? GPUTextureUsage.RENDER_ATTACHMENT) | GPUTextureUsage.COPY_SRC;
    const { canvas } = target;
    if (canvas instanceof OffscreenCanvas && !names.has(canvas)) detached.add(nameOf(canvas));
    wipe(surfaces.get(canvas));
    proceed([Object.create(given, { usage: { value: usage } })]);
    current.delete(surfaces.get(canvas));
    surfaces.set(canvas, {
      device: given.device,
      canvas,
      opaque: given.alphaMode !== "premultiplied",
    });
  });
  after(context, "unconfigure", (_, { canvas }) => wipe(surfaces.get(canvas)));
  for (const canvas of ["HTMLCanvasElement", "OffscreenCanvas"].map(prototypeOf)) {
    for (const side of canvas ? ["width", "height"] : []) {
      const property = Object.getOwnPropertyDescriptor(canvas, side);
      intercept(property, "set", (proceed, target) => {
        wipe(surfaces.get(target));
        proceed();
      });
      Object.defineProperty(canvas, side, property);
    }
  }
  after(context, "getCurrentTexture", (texture, target) => {
    const surface = Object.assign(surfaces.get(target.canvas), { texture });
    current.add(surface);
    // The new texture replaces the picture, even if nothing is submitted.
    if (surface.copy) copySoon();
  });
  for (const method of ["submit", "writeTexture", "copyExternalImageToTexture"]) {
    after(prototypeOf("GPUQueue"), method, copySoon);
  }
  intercept(prototypeOf("OffscreenCanvas"), "transferToImageBitmap", (proceed) => {
    if (copyIsDue) keepCopies();
    return proceed();
  });
}

/** A message that hands over canvases travels in an envelope with their names. */
function followTransfers() {
  const ENVELOPE = `${settings.marker}canvases`;
  after(prototypeOf("HTMLCanvasElement"), "transferControlToOffscreen", (offscreen, element) => {
    names.set(offscreen, nameOf(element));
  });
  for (const sender of [prototypeOf("Worker"), prototypeOf("MessagePort")]) {
    intercept(sender, "postMessage", (proceed, _, [message, options]) => {
      const transferred = Array.isArray(options) ? options : options?.transfer ?? [];
      const canvases = [...transferred].filter((item) => names.has(item));
      if (!canvases.length) return proceed();
      return proceed([{ [ENVELOPE]: canvases.map((c) => [c, nameOf(c)]), message }, options]);
    });
  }
  const data = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
  intercept(data, "get", (proceed) => {
    const received = proceed();
    if (!received?.[ENVELOPE]) return received;
    for (const [canvas, name] of received[ENVELOPE]) names.set(canvas, name);
    return received.message;
  });
  Object.defineProperty(MessageEvent.prototype, "data", data);
}

if (settings.canvases) {
  watchCanvases();
  followTransfers();
}
