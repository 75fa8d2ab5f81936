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
  const calls = blockArray(resources.data, declared.calls).data;
  return (pass) => {
    bind(pass);
    vertices.forEach((buffer, slot) => pass.setVertexBuffer(slot, buffer));
    if (indices) pass.setIndexBuffer(indices, declared.index_format);
    (indices ? drawIndexedCalls : drawCalls)(pass, calls);
  };
}

function drawCalls(pass, c) {
  for (let i = 0; i < c.length; i += 4) pass.draw(c[i], c[i + 1], c[i + 2], c[i + 3]);
}

function drawIndexedCalls(pass, c) {
  for (let i = 0; i < c.length; i += 5) {
    pass.drawIndexed(c[i], c[i + 1], c[i + 2], c[i + 3], c[i + 4]);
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
