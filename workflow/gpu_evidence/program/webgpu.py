"""Constants from the WebGPU specification."""

BUFFER_USAGES = {
    "COPY_SRC": 4,
    "COPY_DST": 8,
    "INDEX": 16,
    "VERTEX": 32,
    "UNIFORM": 64,
    "STORAGE": 128,
    "INDIRECT": 256,
}
MAP_READ, MAP_WRITE = 1, 2
"""The usages of a buffer that no plan may ask for."""
TEXTURE_USAGES = {
    "COPY_SRC": 1,
    "COPY_DST": 2,
    "TEXTURE_BINDING": 4,
    "STORAGE_BINDING": 8,
    "RENDER_ATTACHMENT": 16,
}
ROW_ALIGNMENT = 256
FEATURES = (
    "bgra8unorm-storage",
    "clip-distances",
    "depth-clip-control",
    "depth32float-stencil8",
    "dual-source-blending",
    "float32-blendable",
    "float32-filterable",
    "indirect-first-instance",
    "primitive-index",
    "rg11b10ufloat-renderable",
    "shader-f16",
    "subgroups",
    "texture-component-swizzle",
    "texture-compression-astc",
    "texture-compression-astc-sliced-3d",
    "texture-compression-bc",
    "texture-compression-bc-sliced-3d",
    "texture-compression-etc2",
    "texture-formats-tier1",
    "texture-formats-tier2",
    "timestamp-query",
)

DEFAULT_LIMITS = {
    "maxTextureDimension1D": 8192,
    "maxTextureDimension2D": 8192,
    "maxTextureDimension3D": 2048,
    "maxTextureArrayLayers": 256,
    "maxBindGroups": 4,
    "maxBindingsPerBindGroup": 1000,
    "maxDynamicUniformBuffersPerPipelineLayout": 8,
    "maxDynamicStorageBuffersPerPipelineLayout": 4,
    "maxSampledTexturesPerShaderStage": 16,
    "maxSamplersPerShaderStage": 16,
    "maxStorageBuffersPerShaderStage": 8,
    "maxStorageTexturesPerShaderStage": 4,
    "maxUniformBuffersPerShaderStage": 12,
    "maxUniformBufferBindingSize": 64 << 10,
    "maxStorageBufferBindingSize": 128 << 20,
    "maxVertexBuffers": 8,
    "maxBufferSize": 256 << 20,
    "maxVertexAttributes": 16,
    "maxVertexBufferArrayStride": 2048,
    "maxInterStageShaderVariables": 16,
    "maxColorAttachments": 8,
    "maxColorAttachmentBytesPerSample": 32,
    "maxComputeWorkgroupStorageSize": 16 << 10,
    "maxComputeInvocationsPerWorkgroup": 256,
    "maxComputeWorkgroupSizeX": 256,
    "maxComputeWorkgroupSizeY": 256,
    "maxComputeWorkgroupSizeZ": 64,
    "maxComputeWorkgroupsPerDimension": 65535,
}
DEFAULT_ALIGNMENTS = {
    "minUniformBufferOffsetAlignment": 256,
    "minStorageBufferOffsetAlignment": 256,
}
