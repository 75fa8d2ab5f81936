// Uses WebGPU in each of the ways that its IDL allows. Every result has a label, to be captured.

const adapter = await navigator.gpu.requestAdapter();
const limits = {};
for (const name in adapter.limits) limits[name] = adapter.limits[name];
const device = await adapter.requestDevice({
  requiredFeatures: adapter.features.values(),
  requiredLimits: limits,
});
const { queue } = device;
const [B, T] = [GPUBufferUsage, GPUTextureUsage];
const counting = (length, first = 1) => Uint32Array.from({ length }, (_, n) => first + n);
const buffer = (label, size, usage = B.COPY_DST) => device.createBuffer({ label, size, usage });
const texture = (label, format = "rgba8unorm", size = [4, 4], more = {}) =>
  device.createTexture({
    label,
    format,
    size,
    usage: T.RENDER_ATTACHMENT | T.COPY_DST | T.TEXTURE_BINDING,
    ...more,
  });
function* once(...items) {
  yield* items;
}
function submit(encode, on = device) {
  const encoder = on.createCommandEncoder();
  encode(encoder);
  on.queue.submit(once(encoder.finish()));
}

// Writes: in elements and in bytes, from a view, from shared memory, of nothing, and changed later.
const written = buffer("writes", 64);
const source = counting(16);
queue.writeBuffer(written, 0, source, 2, 2);
queue.writeBuffer(written, 8, source.buffer, 16, 8);
queue.writeBuffer(written, 16, new DataView(source.buffer, 32), 4, 4);
queue.writeBuffer(written, 20.9, source.subarray(12), 2);
const shared = new Uint32Array(new SharedArrayBuffer(8)).fill(77);
queue.writeBuffer(written, "32", shared);
queue.writeBuffer(written, 64, new Uint32Array(0));
source.fill(0);

// Mappings: at creation in two ranges, and a staging buffer that is mapped twice.
const mapped = device.createBuffer({
  label: "mapped",
  size: 64,
  usage: B.COPY_SRC,
  mappedAtCreation: 1,
});
const ranges = [mapped.getMappedRange(0, 16), mapped.getMappedRange(32)];
for (const range of ranges) new Uint32Array(range).set(counting(4, range.byteLength));
mapped.unmap();
mapped.unmap();
const [upload, copies] = [buffer("", 32, B.MAP_WRITE | B.COPY_SRC), buffer("copies", 128)];
for (const turn of [0, 1]) {
  await upload.mapAsync(GPUMapMode.WRITE, 8 * turn);
  new Uint32Array(upload.getMappedRange(8 * turn, 16)).set(counting(4, 100 * turn + 1));
  upload.unmap();
  submit((encoder) => encoder.copyBufferToBuffer(upload, 0, copies, 64 + 32 * turn));
}
upload.destroy();
submit((encoder) => {
  encoder.pushDebugGroup("copies");
  encoder.copyBufferToBuffer(mapped, copies);
  encoder.copyBufferToBuffer(mapped, copies, 8);
  encoder.clearBuffer(copies, undefined, 4);
  encoder.popDebugGroup();
});

// Compute: an async pipeline from a class, overrides, a gap in the layout, every kind of offsets.
const module = device.createShaderModule({
  label: "Scale.wgsl",
  code: `override factor = 1u; @id(7) override on = false;
    @group(1) @binding(0) var<storage, read_write> values: array<u32, 4>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      if on { values[id.x] += factor * (id.x + 1); }
    }`,
});
const entry = { binding: 0, visibility: 4, buffer: { type: "storage", hasDynamicOffset: true } };
const bindGroupLayouts = once(null, device.createBindGroupLayout({ entries: new Set([entry]) }));
class Descriptor {
  #layout = device.createPipelineLayout({ bindGroupLayouts });
  itself = this;
  get layout() {
    return this.#layout;
  }
  get compute() {
    return Object.create({ module, constants: { factor: "3", 7: true }, window });
  }
}
const scale = await device.createComputePipelineAsync(new Descriptor());
const computed = buffer("computed", 1024, B.STORAGE);
const group = device.createBindGroup({
  layout: scale.getBindGroupLayout(1),
  entries: new Map([[0, { binding: 0, resource: { buffer: computed, size: 16 } }]]).values(),
});
const counts = buffer("", 12, B.INDIRECT | B.COPY_DST);
queue.writeBuffer(counts, 0, Uint32Array.of(2, 1, 1));
const stamps = device.createQuerySet({ type: "timestamp", count: 4 });
const times = buffer("times", 32, B.QUERY_RESOLVE | B.COPY_SRC);
const [timesRead, valuesRead] = [32, 16].map((size) => buffer("", size, B.MAP_READ | B.COPY_DST));
submit((encoder) => {
  const timestampWrites = { querySet: stamps, endOfPassWriteIndex: 1 };
  const pass = encoder.beginComputePass({ timestampWrites });
  pass.setPipeline(scale);
  pass.setBindGroup(0, null);
  pass.setBindGroup(1, group, [0]);
  pass.dispatchWorkgroups(4.7, undefined, 1);
  pass.setBindGroup(1, group, once(256));
  pass.dispatchWorkgroups(3);
  pass.setBindGroup(1, group, Uint32Array.of(0, 512, 0), 1, 1);
  pass.dispatchWorkgroupsIndirect(counts, 0);
  pass.setBindGroup(1, group, Uint32Array.of(768));
  pass.dispatchWorkgroups(1);
  pass.end();
  encoder.resolveQuerySet(stamps, 0, 4, times, 0);
  encoder.copyBufferToBuffer(times, timesRead);
  encoder.copyBufferToBuffer(mapped, 32, valuesRead, 0, 16);
});
for (const read of [timesRead, valuesRead]) {
  await read.mapAsync(GPUMapMode.READ);
  new Uint8Array(read.getMappedRange(8)).fill(0);
  read.unmap();
}

// Built-ins that Chrome's compiler works out itself, and a directive that wgpu does not know.
const rounding = device.createComputePipeline({
  layout: "auto",
  compute: {
    module: device.createShaderModule({
      code: `requires texture_and_sampler_let;
        @group(0) @binding(0) var<storage, read_write> values: array<vec4f, 64>;
        @compute @workgroup_size(64) fn round_off(@builtin(local_invocation_index) n: u32) {
          values[n] = vec4f(normalize(vec3(1, 2, 3)), smoothstep(0, 63, f32(n)));
        }`,
    }),
  },
});
submit((encoder) => {
  const entries = [{ binding: 0, resource: buffer("rounded", 1024, B.STORAGE) }];
  const layout = rounding.getBindGroupLayout(0);
  const pass = encoder.beginComputePass();
  pass.setPipeline(rounding);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
});

// What wgpu would refuse does no harm while it is not used.
device.createShaderModule({ code: "const unused = bitcast<f32>(1u);" });

// Images: turned, cut, premultiplied, and converted to other formats.
const picture = new ImageData(Uint8ClampedArray.from({ length: 64 }, (_, n) => 250 - 3 * n), 4);
const drawn = new OffscreenCanvas(4, 4);
drawn.getContext("2d").putImageData(picture, 0, 0);
const bitmap = await createImageBitmap(picture, { premultiplyAlpha: "none" });
const flipped = texture("flipped");
queue.copyExternalImageToTexture({ source: bitmap, flipY: true }, { texture: flipped }, [4, 4]);
queue.copyExternalImageToTexture(
  { source: drawn, origin: once(1, 2) },
  { texture: texture("premultiplied", "bgra8unorm-srgb"), premultipliedAlpha: true, origin: [1] },
  { width: 3, height: 2 },
);
for (const format of ["rgba16float", "r8unorm", "rgb10a2unorm"]) {
  const to = { texture: texture(format, format, [4, 4, 2]), origin: { z: 1 } };
  queue.copyExternalImageToTexture({ source: picture }, to, [4, 4]);
}
bitmap.close();
const heap = counting(4096);
const layers = texture("layers", "r32uint", { width: 2, height: 2, depthOrArrayLayers: 2 });
queue.writeTexture({ texture: layers }, heap, { offset: 40, bytesPerRow: 12, rowsPerImage: 3 }, [
  2,
  2,
  2,
]);
queue.writeTexture({ texture: layers }, heap, {}, [1]);

// Drawing: holes among targets and buffers, textures for views, a bundle, and occlusion queries.
const shaders = device.createShaderModule({
  code: `@group(0) @binding(0) var image: texture_2d<f32>; @group(0) @binding(1) var by: sampler;
    @vertex fn corner(@location(0) at: vec2f) -> @builtin(position) vec4f {
      return vec4f(at, 0.5, 1);
    }
    @fragment fn shade(@builtin(position) at: vec4f) -> @location(1) vec4f {
      return textureSample(image, by, at.xy / 5);
    }`,
});
const attributes = [{ format: "float32x2", offset: 0, shaderLocation: 0 }];
const blend = { color: { srcFactor: "constant" }, alpha: {} };
const paint = await device.createRenderPipelineAsync({
  layout: "auto",
  vertex: { module: shaders, buffers: [null, { arrayStride: 8, attributes }, undefined] },
  fragment: { module: shaders, targets: [null, { format: "rgba8unorm", blend }] },
  depthStencil: { format: "depth32float", depthWriteEnabled: true, depthCompare: "less-equal" },
  multisample: { count: 4 },
});
const corners = buffer("", 24, B.VERTEX | B.COPY_DST);
queue.writeBuffer(corners, 0, Float32Array.of(-1, -1, 1, -1, -1, 0.8));
const sampled = device.createBindGroup({
  layout: paint.getBindGroupLayout(0),
  entries: [flipped, device.createSampler({ magFilter: "linear" })]
    .map((resource, binding) => ({ binding, resource })),
});
function draw(encoder) {
  encoder.setPipeline(paint);
  encoder.setBindGroup(0, sampled);
  encoder.setVertexBuffer(0, null);
  encoder.setVertexBuffer(1, corners, undefined, 24);
  encoder.draw(3, undefined, 0);
}
const bundler = device.createRenderBundleEncoder({
  colorFormats: [null, "rgba8unorm"],
  depthStencilFormat: "depth32float",
  sampleCount: 4,
});
draw(bundler);
const bundle = bundler.finish();
buffer("", 0, B.VERTEX);
const occlusion = device.createQuerySet({ type: "occlusion", count: 3 });
const multisampled = { sampleCount: 4, usage: T.RENDER_ATTACHMENT };
submit((encoder) => {
  const pass = encoder.beginRenderPass({
    colorAttachments: [null, {
      view: texture("", "rgba8unorm", [4, 4], multisampled),
      resolveTarget: texture("painted"),
      clearValue: Float32Array.of(0.25, 0.5, 0, 1),
      loadOp: "clear",
      storeOp: "discard",
    }],
    depthStencilAttachment: {
      view: texture("", "depth32float", [4, 4], multisampled),
      depthClearValue: 1,
      depthLoadOp: "clear",
      depthStoreOp: "discard",
    },
    occlusionQuerySet: occlusion,
  });
  pass.setBlendConstant({ r: 1, g: 0.5, b: 1, a: 1 });
  pass.executeBundles(once(bundle));
  pass.setViewport(2, 0, 2, 2, 0, 1);
  pass.setScissorRect(0, 0, 3.5, 4);
  pass.beginOcclusionQuery(1);
  draw(pass);
  pass.endOcclusionQuery();
  pass.end();
  encoder.resolveQuerySet(occlusion, 0, 3, buffer("occlusion", 24, B.QUERY_RESOLVE), 0);
});

// A second device, which draws on a canvas through another format.
const other = await (await navigator.gpu.requestAdapter()).requestDevice();
const context = document.querySelector("#second").getContext("webgpu");
context.configure({ device: other, format: "bgra8unorm", viewFormats: ["bgra8unorm-srgb"] });
submit((encoder) => {
  const view = context.getCurrentTexture().createView({ format: "bgra8unorm-srgb" });
  const colour = { view, clearValue: [0.5, 0.25, 0, 1], loadOp: "clear", storeOp: "store" };
  encoder.beginRenderPass({ colorAttachments: [colour] }).end();
}, other);
window.done = true;
