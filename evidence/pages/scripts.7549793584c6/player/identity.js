/** Names an adapter by what a page may know of it. */
export function identify(adapter) {
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const software = /swiftshader|llvmpipe|lavapipe|\bwarp\b|basic render/i
    .exec(`${architecture} ${description}`)?.[0];
  return {
    name: software ?? (description || `${vendor} ${architecture}`.trim() || "unnamed"),
    software: Boolean(isFallbackAdapter || software),
    details: { vendor, architecture, device, description },
  };
}
