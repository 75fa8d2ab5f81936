// Records a realm's WebGPU calls. It stands nearest to the browser, so it also sees what the other
// hooks change or add, such as the copies behind a capture.

import { bytesOf, bytesOfTexels, extent } from "./arguments.js";
import { after, commands, prototypeOf, recorder, unhooked } from "./hooks.js";
import { DESCRIPTORS, imageSource, layout, METHODS, texels, wholes } from "./recorder_idl.js";
import {
  beginCall,
  giveUp,
  isKnown,
  keepBytes,
  keepCall,
  keepValue,
  referenceTo,
  tape,
  waitFor,
} from "./recorder_tape.js";

/** They change nothing that a replay could read. */
const WITHOUT_EFFECT = /Debug|ErrorScope$|^(destroy|onSubmittedWorkDone|writeTimestamp)$/;
const PASSES = ["GPUComputePassEncoder", "GPURenderPassEncoder", "GPURenderBundleEncoder"];
const recordedMethods = new Set();
const deviceOfQueue = new WeakMap();

function wrap(owner, method, wrapperFor) {
  const prototype = prototypeOf(owner);
  recordedMethods.add(`${owner}.${method}`);
  if (prototype[method]) prototype[method] = wrapperFor(prototype[method]);
}

/** `around` takes the original, the object and the arguments, for as long as the tape runs. */
function record(owner, method, around) {
  wrap(owner, method, (original) =>
    function (...given) {
      return tape.running ? around(original, this, given) : original.apply(this, given);
    });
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

/**
 * An engine makes these calls by the thousand in a frame. Each has a function of its own, which the
 * browser can compile into the page's loop.
 */
function recordDrawing(owner) {
  wrap(owner, "setBindGroup", (original) =>
    function (index, group, offsets, start, length) {
      const hasOffsets = tape.running && offsets !== undefined;
      const end = Math.trunc(start) + Math.trunc(length);
      const dynamic = hasOffsets && wholes(end >= 0 ? offsets.subarray(start, end) : offsets);
      original.apply(this, arguments);
      if (!tape.running) return;
      beginCall("setBindGroup", this, null, 3);
      keepValue(Math.trunc(index));
      keepValue(referenceTo(group) ?? null);
      keepValue(dynamic || null);
    });
  wrap(owner, "setVertexBuffer", (original) =>
    function (slot, buffer, offset, size) {
      original.apply(this, arguments);
      if (!tape.running) return;
      beginCall("setVertexBuffer", this, null, 4);
      keepValue(Math.trunc(slot));
      keepValue(referenceTo(buffer) ?? null);
      keepWhole(offset);
      keepWhole(size);
    });
  for (const method of ["draw", "drawIndexed"]) {
    wrap(owner, method, (original) =>
      function () {
        original.apply(this, arguments);
        if (!tape.running) return;
        const count = Math.min(arguments.length, method === "draw" ? 4 : 5);
        beginCall(method, this, null, count);
        for (let n = 0; n < count; n++) keepWhole(arguments[n]);
      });
  }
}

const keepWhole = (value) => keepValue(value === undefined ? null : Math.trunc(value));

function recordWrites() {
  wrap("GPUQueue", "writeBuffer", (original) =>
    function (buffer, offset, data, start, length) {
      original.apply(this, arguments);
      if (!tape.running) return;
      const place = keepBytes(bytesOf(data, start, length));
      beginCall("writeBuffer", null, null, 3);
      keepValue(referenceTo(buffer));
      keepValue(Math.trunc(offset));
      keepValue(place);
    });
  record("GPUQueue", "writeTexture", (original, queue, given) => {
    const [to, rows, size] = [texels(given[0]), layout(given[2]), extent(given[3])];
    original.apply(queue, given);
    const needed = bytesOfTexels(given[1], rows, size);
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
    if (isKnown(texture)) return;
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
  PASSES.forEach(recordDrawing);
  recordDevices();
  recordWrites();
  recordMappings();
  recordCanvases();
  recordImages();
  refuseTheRest();
}
