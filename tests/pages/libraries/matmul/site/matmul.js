const inWorker = !globalThis.document;
if (inWorker) {
  importScripts(
    "tfjs-core/dist/tf-core.min.js",
    "tfjs-backend-webgpu/dist/tf-backend-webgpu.min.js",
  );
}

(async () => {
  await tf.setBackend("webgpu");
  const factors = new Float32Array(await (await fetch("ab.bin")).arrayBuffer());
  const [a, b] = tf.unstack(tf.tensor(factors, [2, 128, 128]));
  globalThis.product = (...transposed) => tf.matMul(a, b, ...transposed);
  product().dataToGPU().buffer.label = inWorker ? "worker" : "window";
})();
