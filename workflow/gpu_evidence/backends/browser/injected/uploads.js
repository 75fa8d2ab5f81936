// Makes a batch's uploads count. The browser sends a write to the queue when it likes, and no
// timestamp waits for it. So we hold writes back, and send them as timed copies of our own.

import { after, commands, intercept, prototypeOf, unhooked } from "./hooks.js";
import { isTiming, watches } from "./stopwatch.js";
import { copiesToBuffer, copiesToTexture, roundUp } from "./writes.js";

/** What one device has been asked to write. */
class Uploads {
  copies = [];
  targets = new Set();
  size = 0;

  constructor(device) {
    this.device = device;
    this.mostBytes = device.limits.maxBufferSize;
  }

  hold(target, { bytes, alignment, encode }) {
    if (roundUp(this.size, alignment) + bytes.length > this.mostBytes) this.send();
    const at = roundUp(this.size, alignment);
    this.copies.push({ bytes, at, encode });
    this.targets.add(target);
    this.size = at + bytes.length;
  }

  /** In one submission, so that the GPU does not wait for JavaScript within their span. */
  send() {
    const { device, copies, size } = this;
    if (!copies.length) return;
    Object.assign(this, { copies: [], targets: new Set(), size: 0 });
    unhooked(() => {
      const usage = GPUBufferUsage.MAP_WRITE | GPUBufferUsage.COPY_SRC;
      const staging = device.createBuffer({ size, usage, mappedAtCreation: true });
      const mapped = new Uint8Array(staging.getMappedRange());
      for (const { bytes, at } of copies) mapped.set(bytes, at);
      staging.unmap();
      watches.get(device).submitUploads((encoder) => {
        for (const { at, encode } of copies) encode(encoder, staging, at);
      });
      staging.destroy();
    });
  }
}

/** By a device's queue, and by each of its buffers and textures, until that is destroyed. */
const uploadsOf = new WeakMap();
const canvasTextures = new WeakSet();

function holdWrites(method, targetOf, copiesOf) {
  intercept(GPUQueue.prototype, method, (proceed, queue, given) => {
    const uploads = uploadsOf.get(queue);
    if (!uploads || !isTiming()) return proceed();
    const target = targetOf(given[0]);
    let copies = [];
    try {
      if (uploadsOf.get(target) === uploads) copies = copiesOf(given, uploads.mostBytes);
    } catch {
      // The browser throws too, in its own words.
    }
    for (const copy of copies) uploads.hold(target, copy);
    if (copies.length && !canvasTextures.has(target)) return;
    // A canvas's texture does not outlast the task, and the browser's own write must keep its turn.
    if (uploads.targets.has(target)) uploads.send();
    if (!copies.length) proceed();
  });
}

function sendBefore(owner, methods, isNeeded = () => true) {
  for (const method of methods) {
    intercept(owner.prototype, method, (proceed, target) => {
      const uploads = uploadsOf.get(target);
      if (uploads && isNeeded(uploads, target)) uploads.send();
      return proceed();
    });
  }
}

function followResources() {
  intercept(GPUAdapter.prototype, "requestDevice", (proceed) =>
    proceed().then((device) => {
      if (watches.has(device)) uploadsOf.set(device.queue, new Uploads(device));
      return device;
    }));
  const adopt = (made, device) => uploadsOf.set(made, uploadsOf.get(device.queue));
  after(GPUDevice.prototype, "createBuffer", adopt);
  after(GPUDevice.prototype, "createTexture", adopt);
  after(GPUCanvasContext.prototype, "getCurrentTexture", (texture, context) => {
    canvasTextures.add(texture);
    adopt(texture, context.getConfiguration().device);
  });
  for (const { prototype } of [GPUBuffer, GPUTexture]) {
    after(prototype, "destroy", (_, resource) => uploadsOf.delete(resource));
  }
  intercept(GPUDevice.prototype, "destroy", (proceed, { queue }) => {
    uploadsOf.get(queue)?.send();
    uploadsOf.delete(queue);
    return proceed();
  });
}

if (settings.stopwatch && prototypeOf("GPUDevice")) {
  followResources();
  holdWrites("writeBuffer", (buffer) => buffer, (given) => copiesToBuffer(...given));
  holdWrites(
    "writeTexture",
    (to) => to?.texture,
    ([to, data, layout, size], mostBytes) => copiesToTexture(to, data, layout, size, mostBytes),
  );
  const isWritten = (uploads, resource) => uploads.targets.has(resource);
  sendBefore(GPUQueue, ["submit", "onSubmittedWorkDone", "copyExternalImageToTexture"]);
  sendBefore(GPUBuffer, ["mapAsync", "destroy"], isWritten);
  sendBefore(GPUTexture, ["destroy"], isWritten);
  intercept(commands, "endBatch", (proceed) => {
    for (const { queue } of watches.keys()) uploadsOf.get(queue).send();
    return proceed();
  });
}
