// Prepares commands as functions, so that a timed span holds WebGPU calls and no look-ups.
// Each takes the encoder and, for a pass, its timestamp writes.

import { blockArray } from "./arrays.js";

export function prepare(resources, command) {
  return { clear, copy, compute, render }[command.type](resources, command);
}

export function prepareWrite(resources, { buffer: name, offset, data: block, chunk }) {
  const [queue, buffer, data] = [
    resources.gpu.queue,
    resources.get(name),
    resources.bytesOf(block),
  ];
  return () => {
    for (let at = 0; at < data.length; at += chunk) {
      queue.writeBuffer(buffer, offset + at, data, at, Math.min(chunk, data.length - at));
    }
  };
}

export function submit(resources, commands) {
  const prepared = commands.map((command) => prepare(resources, command));
  const encoder = resources.gpu.createCommandEncoder();
  prepared.forEach((encode) => encode(encoder));
  resources.gpu.queue.submit([encoder.finish()]);
}

/** `copyTo(encoder, staging)` fills a buffer whose mapped bytes `use` may read. */
export async function readBack(gpu, size, copyTo, use) {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = gpu.createBuffer({ size, usage });
  const encoder = gpu.createCommandEncoder();
  copyTo(encoder, staging);
  gpu.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const result = use(staging.getMappedRange());
  staging.destroy();
  return result;
}

function clear(resources, { buffer: name, offset, size }) {
  const buffer = resources.get(name);
  return (encoder) => encoder.clearBuffer(buffer, offset, size);
}

function copy(resources, { source, source_offset, destination, destination_offset, size }) {
  const [from, to] = [resources.get(source), resources.get(destination)];
  return (encoder) => encoder.copyBufferToBuffer(from, source_offset, to, destination_offset, size);
}

function compute(resources, command) {
  const dispatches = command.dispatches.map((dispatch) => ({
    ...dispatch,
    bind: binder(resources, dispatch),
    indirect: dispatch.indirect && resources.get(dispatch.indirect),
  }));
  return (encoder, timestampWrites) => {
    const pass = encoder.beginComputePass({ timestampWrites });
    for (const { bind, indirect, offset, workgroups } of dispatches) {
      bind(pass);
      if (indirect) pass.dispatchWorkgroupsIndirect(indirect, offset);
      else pass.dispatchWorkgroups(workgroups[0], workgroups[1], workgroups[2]);
    }
    pass.end();
  };
}

function render(resources, { colours, depth, depth_clear, draws: declared }) {
  const colorAttachments = colours.map(({ texture, clear }) => ({
    view: resources.textureOf(texture).createView(),
    loadOp: clear ? "clear" : "load",
    clearValue: clear ?? undefined,
    storeOp: "store",
  }));
  const depthStencilAttachment = depth
    ? {
      view: resources.textureOf(depth).createView(),
      depthLoadOp: "clear",
      depthClearValue: depth_clear,
      depthStoreOp: "store",
    }
    : undefined;
  const draws = declared.map((declaration) => draw(resources, declaration));
  return (encoder, timestampWrites) => {
    const descriptor = { colorAttachments, depthStencilAttachment, timestampWrites };
    const pass = encoder.beginRenderPass(descriptor);
    for (const encode of draws) encode(pass);
    pass.end();
  };
}

function draw(resources, declared) {
  const bind = binder(resources, declared);
  const vertices = declared.vertices.map((name) => resources.get(name));
  const indices = declared.indices && resources.get(declared.indices);
  const runs = blockArray(resources.data, declared.runs).data;
  return (pass) => {
    bind(pass);
    vertices.forEach((buffer, slot) => pass.setVertexBuffer(slot, buffer));
    if (indices) pass.setIndexBuffer(indices, declared.index_format);
    (indices ? drawIndexedRuns : drawRuns)(pass, runs);
  };
}

// A run is the arguments of its first call, then the first instance at which to stop.
function drawRuns(pass, r) {
  for (let i = 0; i < r.length; i += 5) {
    const vertices = r[i], instances = r[i + 1], start = r[i + 2], stop = r[i + 4];
    for (let first = r[i + 3]; first < stop; first++) pass.draw(vertices, instances, start, first);
  }
}

function drawIndexedRuns(pass, r) {
  for (let i = 0; i < r.length; i += 6) {
    const indices = r[i], instances = r[i + 1], start = r[i + 2], base = r[i + 3], stop = r[i + 5];
    for (let first = r[i + 4]; first < stop; first++) {
      pass.drawIndexed(indices, instances, start, base, first);
    }
  }
}

function binder(resources, declared) {
  const pipeline = resources.get(declared.pipeline);
  const groups = declared.groups.map((name) => resources.get(name));
  return (pass) => {
    pass.setPipeline(pipeline);
    for (let index = 0; index < groups.length; index++) pass.setBindGroup(index, groups[index]);
  };
}
