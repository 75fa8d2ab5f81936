// Records a realm's WebGPU calls. It stands nearest to the browser, so it also sees what the other
// hooks change or add, such as the copies behind a capture.

import { after, commands, prototypeOf, recorder, unhooked } from "./hooks.js";
import {
  DESCRIPTORS,
  extent,
  imageSource,
  layout,
  METHODS,
  texels,
  wholes,
} from "./recorder_idl.js";
import { giveUp, keepBytes, keepCall, referenceTo, tape, waitFor } from "./recorder_tape.js";

/** They change nothing that a replay could read. */
const WITHOUT_EFFECT = /Debug|ErrorScope$|^(destroy|onSubmittedWorkDone|writeTimestamp)$/;
const PASSES = ["GPUComputePassEncoder", "GPURenderPassEncoder", "GPURenderBundleEncoder"];
const recordedMethods = new Set();
const deviceOfQueue = new WeakMap();

/** Wraps a method while the tape runs. `around` takes the original, the object and the arguments. */
function record(owner, method, around) {
  const prototype = prototypeOf(owner), original = prototype?.[method];
  recordedMethods.add(`${owner}.${method}`);
  if (!original) return;
  prototype[method] = function (...given) {
    return tape.running ? around(original, this, given) : original.apply(this, given);
  };
}

/** An argument that was left out is kept as null. */
function recordAsCalled(owner, method, types) {
  record(owner, method, (original, target, given) => {
    const values = new Array(Math.min(given.length, types.length));
    for (let n = 0; n < values.length; n++) {
      values[n] = given[n] === undefined ? null : types[n](given[n]);
    }
    const made = original.apply(target, given);
    keepCall(method, target, made, values);
    return made;
  });
}

function recordAfter(owner, method, keep) {
  record(owner, method, (original, target, given) => {
    const result = original.apply(target, given);
    keep(target, given, result);
    return result;
  });
}

function unrecorded(work) {
  const wasRunning = tape.running;
  tape.running = false;
  try {
    return unhooked(work);
  } finally {
    tape.running = wasRunning;
  }
}

/** `start` and `length` count a typed array's elements, and otherwise bytes. */
function bytesOf(data, start = 0, length = undefined) {
  const unit = data.BYTES_PER_ELEMENT ?? 1, skipped = Math.trunc(start) * unit;
  const size = length === undefined ? data.byteLength - skipped : Math.trunc(length) * unit;
  return new Uint8Array(data.buffer ?? data, (data.byteOffset ?? 0) + skipped, size);
}

function recordDevices() {
  after(GPUAdapter.prototype, "requestDevice", (promise) => {
    promise.then((device) => {
      deviceOfQueue.set(device.queue, device);
      const limits = {};
      for (const name in device.limits) limits[name] = device.limits[name];
      if (tape.running) keepCall("requestDevice", null, null, [[...device.features], limits]);
    }, () => {});
  });
  for (const kind of ["Compute", "Render"]) {
    record("GPUDevice", `create${kind}PipelineAsync`, (original, device, given) => {
      const descriptor = DESCRIPTORS[`GPU${kind}Pipeline`](given[0]);
      const keep = (made) => keepCall(`create${kind}Pipeline`, device, made, [descriptor]);
      const promise = original.apply(device, given);
      promise.then(keep, () => {});
      return promise;
    });
  }
}

function recordBindGroups(owner) {
  record(owner, "setBindGroup", (original, pass, given) => {
    const values = [Math.trunc(given[0]), referenceTo(given[1]) ?? null];
    if (given.length > 3) {
      const start = Math.trunc(given[3]);
      values.push(wholes(given[2]?.subarray?.(start, start + Math.trunc(given[4]))));
    } else if (given[2] !== undefined) values.push(wholes(given[2]));
    original.apply(pass, given);
    keepCall("setBindGroup", pass, null, values);
  });
}

function recordWrites() {
  recordAfter("GPUQueue", "writeBuffer", (queue, given) => {
    const data = keepBytes(bytesOf(given[2], given[3], given[4]));
    keepCall("writeBuffer", queue, null, [referenceTo(given[0]), Math.trunc(given[1]), data]);
  });
  record("GPUQueue", "writeTexture", (original, queue, given) => {
    const [to, rows, size] = [texels(given[0]), layout(given[2]), extent(given[3])];
    original.apply(queue, given);
    // The data may be a whole WebAssembly heap.
    const { offset = 0, bytesPerRow = 16 * size[0], rowsPerImage = size[1] } = rows;
    const needed = bytesOf(given[1]).subarray(
      offset,
      offset + bytesPerRow * rowsPerImage * size[2],
    );
    keepCall("writeTexture", queue, null, [to, keepBytes(needed), { ...rows, offset: 0 }, size]);
  });
}

/** For each buffer that is mapped for writing, the ranges that the page holds. */
const writableRanges = new WeakMap();

function recordMappings() {
  after(GPUDevice.prototype, "createBuffer", (buffer) => {
    if (buffer.mapState === "mapped") writableRanges.set(buffer, []);
  });
  recordAfter("GPUBuffer", "mapAsync", (buffer) => {
    const writable = buffer.usage & GPUBufferUsage.MAP_WRITE;
    if (writable && !writableRanges.has(buffer)) writableRanges.set(buffer, []);
  });
  let bytesRead = 0;
  commands.bytesRead = () => bytesRead;
  recorder.capturedRange = (buffer, size, mark) => {
    if (tape.running) keepCall("capture", buffer, null, [mark]);
    return unrecorded(() => buffer.getMappedRange(0, size));
  };
  recordAfter("GPUBuffer", "getMappedRange", (buffer, [offset = 0], range) => {
    const [start, bytes] = [Math.trunc(offset), new Uint8Array(range)];
    if (writableRanges.has(buffer)) writableRanges.get(buffer).push([start, bytes]);
    else {
      const fits = (bytesRead += bytes.length) <= settings.recording.readbackBytes;
      keepCall("readMapped", buffer, null, [start, fits ? keepBytes(bytes) : null]);
    }
  });
  record("GPUBuffer", "unmap", (original, buffer) => {
    for (const [offset, bytes] of writableRanges.get(buffer) ?? []) {
      keepCall("writeMapped", buffer, null, [offset, keepBytes(bytes)]);
    }
    writableRanges.delete(buffer);
    original.call(buffer);
  });
}

/** Each new texture of a canvas is kept as an ordinary one. */
function recordCanvases() {
  const viewFormatsOf = new WeakMap();
  record("GPUCanvasContext", "configure", (original, context, given) => {
    const { viewFormats } = DESCRIPTORS.GPUTexture({ viewFormats: given[0]?.viewFormats });
    original.apply(context, given);
    viewFormatsOf.set(context, viewFormats);
  });
  recordAfter("GPUCanvasContext", "getCurrentTexture", (context, _, texture) => {
    if (referenceTo(texture)) return;
    const { width, height, format, usage } = texture;
    const [size, viewFormats] = [[width, height, 1], viewFormatsOf.get(context)];
    keepCall("getCurrentTexture", null, texture, [{ size, format, usage, viewFormats }]);
  });
}

function texelBytes(format) {
  const [, channels, bits] = format.match(/^([rgba]+)(8|16|32)[a-z]/) ?? [];
  return channels ? channels.length * bits / 8 : 4;
}

/** Makes the same copy into a texture of ours, so that the bytes are converted as Chrome did it. */
async function convertedImage(queue, source, destination, size, bytesPerRow) {
  const device = deviceOfQueue.get(queue);
  const { texture: { format }, colorSpace, premultipliedAlpha } = destination;
  const { COPY_SRC, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
  const [buffer, ...waits] = unrecorded(() => {
    device.pushErrorScope("validation");
    const usage = COPY_SRC | COPY_DST | RENDER_ATTACHMENT;
    const texture = device.createTexture({ size, format, usage });
    queue.copyExternalImageToTexture(source, { texture, colorSpace, premultipliedAlpha }, size);
    const buffer = device.createBuffer({
      size: bytesPerRow * size[1],
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, size);
    queue.submit([encoder.finish()]);
    texture.destroy();
    return [buffer, buffer.mapAsync(GPUMapMode.READ), device.popErrorScope()];
  });
  const [, error] = await Promise.all(waits);
  if (error) throw error;
  const place = keepBytes(new Uint8Array(unrecorded(() => buffer.getMappedRange())));
  unrecorded(() => buffer.destroy());
  return place;
}

function recordImages() {
  let images = 0;
  record("GPUQueue", "copyExternalImageToTexture", (original, queue, given) => {
    const [from, to, size] = [imageSource(given[0]), texels(given[1]), extent(given[2])];
    original.apply(queue, given);
    if (size.includes(0)) return;
    const bytesPerRow = Math.ceil(size[0] * texelBytes(given[1].texture.format) / 256) * 256;
    const image = images++;
    keepCall("copyImage", queue, null, [to, image, { bytesPerRow }, size]);
    waitFor(
      convertedImage(queue, from, given[1], size, bytesPerRow).then(
        (place) => keepCall("imageBytes", null, null, [image, place]),
        ({ message }) => giveUp(`an image could not be read back (${message})`),
      ),
    );
  });
}

/** What a newer browser adds, or what has no bytes to keep, is named when the page calls it. */
function refuseTheRest() {
  for (const owner of Object.keys(METHODS)) {
    const members = Object.getOwnPropertyDescriptors(prototypeOf(owner));
    for (const [method, { value, enumerable }] of Object.entries(members)) {
      const known = recordedMethods.has(`${owner}.${method}`) || WITHOUT_EFFECT.test(method);
      if (known || !enumerable || typeof value !== "function") continue;
      recordAfter(owner, method, () => giveUp(`the page calls ${method}, which is not recorded`));
    }
  }
}

if (globalThis.GPUDevice) {
  for (const [owner, methods] of Object.entries(METHODS)) {
    for (const [method, types] of Object.entries(methods)) recordAsCalled(owner, method, types);
  }
  PASSES.forEach(recordBindGroups);
  recordDevices();
  recordWrites();
  recordMappings();
  recordCanvases();
  recordImages();
  refuseTheRest();
}
