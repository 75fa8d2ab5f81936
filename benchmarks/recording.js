// Frames of 1,500 calls, with no work of an engine's around them.

const CALLS = 1500;
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const { UNIFORM, VERTEX, COPY_DST } = GPUBufferUsage;
const module = device.createShaderModule({
  code: `@group(0) @binding(0) var<uniform> place: mat4x4f;
    @vertex fn corner(@location(0) at: vec4f) -> @builtin(position) vec4f { return place * at; }
    @fragment fn shade() -> @location(0) vec4f { return vec4f(1); }`,
});
const attributes = [{ format: "float32x4", offset: 0, shaderLocation: 0 }];
const pipeline = device.createRenderPipeline({
  layout: "auto",
  vertex: { module, buffers: [{ arrayStride: 16, attributes }] },
  fragment: { module, targets: [{ format: "r8unorm" }] },
});
const usage = GPUTextureUsage.RENDER_ATTACHMENT;
const view = device.createTexture({ size: [1, 1], format: "r8unorm", usage }).createView();
const meshes = Array.from({ length: CALLS / 3 }, () => {
  const buffer = device.createBuffer({ size: 64, usage: UNIFORM | VERTEX | COPY_DST });
  const entries = [{ binding: 0, resource: { buffer } }];
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return { buffer, group, matrix: new Float32Array(16) };
});

function frame(writes) {
  const encoder = device.createCommandEncoder();
  const colour = { view, loadOp: "clear", storeOp: "store" };
  const pass = encoder.beginRenderPass({ colorAttachments: [colour] });
  pass.setPipeline(pipeline);
  for (let n = 0; n < CALLS / (writes ? 4 : 3); n++) {
    const { buffer, group, matrix } = meshes[n];
    matrix[12] += n;
    if (writes) device.queue.writeBuffer(buffer, 0, matrix);
    pass.setBindGroup(0, group);
    pass.setVertexBuffer(0, buffer);
    pass.draw(3);
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
}

window.drawFrames = async (count, writes) => {
  for (let n = 0; n < count; n++) {
    frame(writes);
    await device.queue.onSubmittedWorkDone();
  }
};
