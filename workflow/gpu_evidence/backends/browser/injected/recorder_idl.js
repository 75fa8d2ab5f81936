// WebGPU's methods with the types of their arguments, after the specification's IDL.
// A type is a function that copies a value as the browser would read it: by the members that it
// knows, whoever defines them, with whole numbers cut and any iterable for a sequence.

import { corner, extent, itemsOf, vector } from "./arguments.js";
import { referenceTo } from "./recorder_tape.js";

const whole = Math.trunc;
const real = Number;
const flag = Boolean;
const text = (value) => String(value).toWellFormed();
const object = (value) => referenceTo(value) ?? null;
const nullable = (type) => (value) => value == null ? null : type(value);
const objectOr = (type) => (value) => referenceTo(value) ?? type(value);

const sequence = (type) => (value) => Array.from(itemsOf(value), (item) => type(item));

function dictionary(members) {
  const names = Object.keys(members), types = Object.values(members);
  return (value) => {
    const copy = {};
    for (let n = 0; value != null && n < names.length; n++) {
      const member = value[names[n]];
      if (member !== undefined) copy[names[n]] = types[n](member);
    }
    return copy;
  };
}

const each = (type, names) => Object.fromEntries(names.split(" ").map((name) => [name, type]));
const labelled = (members) => dictionary({ label: text, ...members });

const colour = vector(real, { r: 0, g: 0, b: 0, a: 0 });
export const texels = dictionary({
  texture: object,
  mipLevel: whole,
  origin: corner,
  aspect: text,
});
export const imageSource = dictionary({
  source: (image) => image,
  origin: vector(whole, { x: 0, y: 0 }),
  flipY: flag,
});
const rowLayout = each(whole, "offset bytesPerRow rowsPerImage");
export const layout = dictionary(rowLayout);
const rows = dictionary({ buffer: object, ...rowLayout });
export const wholes = sequence(whole);

const constants = (values) =>
  Object.fromEntries(Object.entries(values ?? {}).map(([name, value]) => [name, real(value)]));
const stage = (members) => dictionary({ module: object, entryPoint: text, constants, ...members });
const stencilFace = dictionary(each(text, "compare failOp depthFailOp passOp"));
const blending = dictionary(each(text, "operation srcFactor dstFactor"));
const vertexBuffer = dictionary({
  arrayStride: whole,
  stepMode: text,
  attributes: sequence(dictionary({ format: text, offset: whole, shaderLocation: whole })),
});
const colourTarget = dictionary({
  format: text,
  blend: dictionary({ color: blending, alpha: blending }),
  writeMask: whole,
});
const computePipeline = labelled({ layout: objectOr(text), compute: stage({}) });
const renderPipeline = labelled({
  layout: objectOr(text),
  vertex: stage({ buffers: sequence(nullable(vertexBuffer)) }),
  primitive: dictionary({
    ...each(text, "topology stripIndexFormat frontFace cullMode"),
    unclippedDepth: flag,
  }),
  depthStencil: dictionary({
    ...each(text, "format depthCompare"),
    depthWriteEnabled: flag,
    ...each(stencilFace, "stencilFront stencilBack"),
    ...each(whole, "stencilReadMask stencilWriteMask depthBias"),
    ...each(real, "depthBiasSlopeScale depthBiasClamp"),
  }),
  multisample: dictionary({ count: whole, mask: whole, alphaToCoverageEnabled: flag }),
  fragment: stage({ targets: sequence(nullable(colourTarget)) }),
});
const layoutEntry = dictionary({
  ...each(whole, "binding visibility"),
  buffer: dictionary({ type: text, hasDynamicOffset: flag, minBindingSize: whole }),
  sampler: dictionary({ type: text }),
  texture: dictionary({ sampleType: text, viewDimension: text, multisampled: flag }),
  storageTexture: dictionary(each(text, "access format viewDimension")),
  externalTexture: dictionary({}),
});
const groupEntry = dictionary({
  binding: whole,
  resource: objectOr(dictionary({ buffer: object, offset: whole, size: whole })),
});
const colourAttachment = dictionary({
  ...each(object, "view resolveTarget"),
  depthSlice: whole,
  clearValue: colour,
  ...each(text, "loadOp storeOp"),
});
// `timestampWrites` is left out of both kinds of pass: a replay takes no times.
const renderPass = labelled({
  colorAttachments: sequence(nullable(colourAttachment)),
  depthStencilAttachment: dictionary({
    view: object,
    depthClearValue: real,
    stencilClearValue: whole,
    ...each(text, "depthLoadOp depthStoreOp stencilLoadOp stencilStoreOp"),
    ...each(flag, "depthReadOnly stencilReadOnly"),
  }),
  occlusionQuerySet: object,
});

export const DESCRIPTORS = {
  GPUBuffer: labelled({ size: whole, usage: whole, mappedAtCreation: flag }),
  GPUTexture: labelled({
    size: extent,
    ...each(whole, "mipLevelCount sampleCount usage"),
    ...each(text, "dimension format"),
    viewFormats: sequence(text),
  }),
  GPUComputePipeline: computePipeline,
  GPURenderPipeline: renderPipeline,
};

const drawing = {
  setPipeline: [object],
  setIndexBuffer: [object, text, whole, whole],
  drawIndirect: [object, whole],
  drawIndexedIndirect: [object, whole],
};
const eitherWay = objectOr(whole);

/** The methods that are kept just as they are called. `recorder.js` sees to the others. */
export const METHODS = {
  GPUDevice: {
    createBuffer: [DESCRIPTORS.GPUBuffer],
    createTexture: [DESCRIPTORS.GPUTexture],
    createSampler: [labelled({
      ...each(text, "addressModeU addressModeV addressModeW"),
      ...each(text, "magFilter minFilter mipmapFilter compare"),
      ...each(real, "lodMinClamp lodMaxClamp"),
      maxAnisotropy: (value) => Math.min(Math.round(value), 16),
    })],
    createBindGroupLayout: [labelled({ entries: sequence(layoutEntry) })],
    createPipelineLayout: [labelled({ bindGroupLayouts: sequence(object), immediateSize: whole })],
    createBindGroup: [labelled({ layout: object, entries: sequence(groupEntry) })],
    createShaderModule: [labelled({ code: text })],
    createComputePipeline: [computePipeline],
    createRenderPipeline: [renderPipeline],
    createCommandEncoder: [labelled({})],
    createRenderBundleEncoder: [labelled({
      colorFormats: sequence(nullable(text)),
      depthStencilFormat: text,
      sampleCount: whole,
      ...each(flag, "depthReadOnly stencilReadOnly"),
    })],
    createQuerySet: [labelled({ type: text, count: whole })],
  },
  GPUQueue: { submit: [sequence(object)] },
  GPUBuffer: { destroy: [] },
  GPUTexture: {
    createView: [labelled({
      ...each(text, "format dimension aspect swizzle"),
      ...each(whole, "usage baseMipLevel mipLevelCount baseArrayLayer arrayLayerCount"),
    })],
    destroy: [],
  },
  GPUComputePipeline: { getBindGroupLayout: [whole] },
  GPURenderPipeline: { getBindGroupLayout: [whole] },
  GPUCommandEncoder: {
    beginRenderPass: [renderPass],
    beginComputePass: [labelled({})],
    copyBufferToBuffer: [object, eitherWay, eitherWay, whole, whole],
    copyBufferToTexture: [rows, texels, extent],
    copyTextureToBuffer: [texels, rows, extent],
    copyTextureToTexture: [texels, texels, extent],
    clearBuffer: [object, whole, whole],
    resolveQuerySet: [object, whole, whole, object, whole],
    finish: [labelled({})],
  },
  GPUComputePassEncoder: {
    setPipeline: [object],
    dispatchWorkgroups: [whole, whole, whole],
    dispatchWorkgroupsIndirect: [object, whole],
    end: [],
  },
  GPURenderPassEncoder: {
    ...drawing,
    setViewport: [real, real, real, real, real, real],
    setScissorRect: [whole, whole, whole, whole],
    setBlendConstant: [colour],
    setStencilReference: [whole],
    beginOcclusionQuery: [whole],
    endOcclusionQuery: [],
    executeBundles: [sequence(object)],
    end: [],
  },
  GPURenderBundleEncoder: { ...drawing, finish: [labelled({})] },
};
