// Writes to the queue at random, in every form and not always validly, and notes what comes of it.

const adapter = await navigator.gpu.requestAdapter();
const requiredFeatures = [...adapter.features].filter((name) => /compression|stencil8/.test(name));
const device = await adapter.requestDevice({ requiredFeatures });
const { queue } = device;
const { COPY_SRC, COPY_DST, MAP_READ, MAP_WRITE } = GPUBufferUsage;

/** Each with its aspect, and the bytes and the side of a block. */
const FORMATS = [
  ["r8uint", "all", 1, 1],
  ["rgba8unorm", "all", 4, 1],
  ["rgba32uint", "all", 16, 1],
  ["depth16unorm", "depth-only", 2, 1],
  ["depth24plus-stencil8", "stencil-only", 1, 1],
  ...device.features.has("texture-compression-bc") ? [["bc1-rgba-unorm", "all", 8, 4]] : [],
];

let state, notes, accepted, staged;
const below = (count) => (state = Math.imul(state, 747796405) + 2891336453 >>> 0, (state >>> 9) % count);
const pick = (...items) => items[below(items.length)];
const rarely = (usual, ...odd) => below(25) ? usual : pick(...odd);
const spoilt = (count) => rarely(count, count + 1, count + 0.5, count + 4096, -4, NaN, `${count}`);

for (const method of ["copyBufferToBuffer", "copyBufferToTexture"]) {
  const original = GPUCommandEncoder.prototype[method];
  GPUCommandEncoder.prototype[method] = function (from, ...rest) {
    if ((from.buffer ?? from).usage & MAP_WRITE) staged++;
    return original.call(this, from, ...rest);
  };
}

const heap = new WebAssembly.Memory({ initial: 4096 }).buffer;

/** At least this many bytes, and a way to change them. */
function source(least) {
  const size = 8 * Math.ceil(least / 8), skipped = 8 * below(3);
  const memory = pick(new ArrayBuffer(size + 32), new SharedArrayBuffer(size + 32), heap);
  const bytes = new Uint8Array(memory, 0, size + 32);
  for (let at = 0; at < bytes.length; at++) bytes[at] = below(256);
  const View = pick(Uint8Array, Uint16Array, Float32Array, BigInt64Array, DataView);
  const view = new View(memory, skipped, size / (View.BYTES_PER_ELEMENT ?? 1));
  return [rarely(pick(view, view, memory), [1, 2, 3, 4], null), () => bytes.fill(0)];
}

function attempt(write, wipe, isEmpty) {
  let thrown;
  device.pushErrorScope("validation");
  try {
    write();
  } catch (error) {
    thrown = String(error);
  }
  wipe();
  notes.push(device.popErrorScope().then((error) => {
    if (!thrown && !error && !isEmpty) accepted++;
    // Whether a mapping is still pending depends on the speed of the GPU.
    return thrown ?? error?.message.replace("pending map", "mapped") ?? "";
  }));
}

function writeBuffer(buffer) {
  const [skipped, size] = [8 * below(3), 8 * below(12)];
  const [data, wipe] = source(skipped + size);
  const unit = data?.BYTES_PER_ELEMENT ?? 1;
  const range = [spoilt(skipped / unit), spoilt(size / unit)].slice(0, pick(0, 1, 2, 2, 2));
  const length = range[1] ?? data?.byteLength / unit - Math.trunc(range[0] ?? 0);
  const write = () => queue.writeBuffer(buffer, spoilt(4 * below(32)), data, ...range);
  attempt(write, wipe, !Math.trunc(length));
}

function makeTexture([format, aspect, bytes, side]) {
  const whole = aspect !== "all", dimension = whole || side > 1 ? "2d" : pick("2d", "3d");
  const usage = GPUTextureUsage.COPY_SRC | rarely(GPUTextureUsage.COPY_DST, 0);
  const texture = device.createTexture({ size: [20, 12, 4], mipLevelCount: 2, format, dimension, usage });
  const blocks = (level) => [20, 12].map((texels) => Math.ceil((texels >> level) / side))
    .concat(dimension === "3d" ? 4 >> level : 4);
  return { texture, aspect, bytes, side, whole, blocks };
}

function writeTexture({ texture, aspect, bytes, side, whole, blocks }) {
  const level = below(2), room = blocks(level);
  const count = room.map((most, axis) => whole && axis < 2 ? most : 1 + below(most));
  const start = room.map((most, axis) => below(most - count[axis] + 1));
  const inTexels = (some) => some.map((n, axis) => spoilt(axis < 2 ? n * side : n));
  const [[x, y, z], [width, height, depthOrArrayLayers]] = [inTexels(start), inTexels(count)];
  const [offset, bytesPerRow, rowsPerImage] = [below(9), count[0] * bytes + below(7), count[1] + below(3)];
  const needed = offset + bytesPerRow * (rowsPerImage * (count[2] - 1) + count[1] - 1) + count[0] * bytes;
  const [data, wipe] = source(rarely(needed, Math.max(needed - 8, 0)));
  const origin = rarely(pick([x, y, z], { x, y, z }), [0, 0, 0, 0]);
  const to = { texture, mipLevel: rarely(level, 2), origin, aspect: rarely(aspect, "all", "depth-only") };
  const layout = {
    offset: spoilt(offset),
    bytesPerRow: rarely(bytesPerRow, undefined, 1),
    rowsPerImage: count[2] > 1 ? rarely(rowsPerImage, undefined, 1) : pick(rowsPerImage, undefined),
  };
  const size = pick([width, height, depthOrArrayLayers], { width, height, depthOrArrayLayers });
  attempt(() => queue.writeTexture(to, data, layout, rarely(size, [], {})), wipe, false);
}

async function digestOf(buffer) {
  await buffer.mapAsync(GPUMapMode.READ);
  const words = new Uint32Array(buffer.getMappedRange());
  const digest = words.reduce((sum, word) => Math.imul(sum, 31) + word | 0, 0);
  buffer.unmap();
  return digest;
}

function read(size, copy) {
  const buffer = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  copy(encoder, buffer);
  queue.submit([encoder.finish()]);
  notes.push(digestOf(buffer));
}

const readBuffer = (from) => read(256, (encoder, to) => encoder.copyBufferToBuffer(from, 0, to, 0, 256));

function readTexture({ texture, aspect, side, blocks }) {
  for (const mipLevel of [0, 1]) {
    const [columns, rows, images] = blocks(mipLevel);
    read(512 * rows * images, (encoder, buffer) => {
      const [to, size] = [{ buffer, bytesPerRow: 512, rowsPerImage: rows }, [columns * side, rows * side, images]];
      encoder.copyTextureToBuffer({ texture, aspect, mipLevel }, to, size);
    });
  }
}

globalThis.upload = async (seed, steps) => {
  [state, notes, accepted, staged] = [seed, [], 0, 0];
  const makeBuffer = (usage) => device.createBuffer({ size: 256, usage });
  const buffers = [0, 1].map(() => makeBuffer(COPY_SRC | COPY_DST));
  const textures = FORMATS.map(makeTexture);
  const picture = textures[1];
  const writes = [() => writeBuffer(pick(...buffers)), () => writeTexture(pick(...textures))];
  const others = [
    () => readBuffer(pick(...buffers)),
    () => readTexture(pick(...textures)),
    () => queue.onSubmittedWorkDone(),
    () => writeBuffer(makeBuffer(COPY_SRC)),
    () => {
      const buffer = makeBuffer(MAP_READ | COPY_DST);
      writeBuffer(buffer);
      notes.push(digestOf(buffer));
      writeBuffer(buffer);
    },
    () => {
      const [buffer, doomed] = [makeBuffer(COPY_DST), makeTexture(pick(...FORMATS))];
      for (const [write, given, made] of [[writeBuffer, buffer, buffer], [writeTexture, doomed, doomed.texture]]) {
        write(given);
        made.destroy();
        write(given);
      }
    },
    () => {
      const image = new ImageData(new Uint8ClampedArray(4 * 64).fill(255), 8);
      writeTexture({ ...picture, texture: drawable });
      queue.copyExternalImageToTexture({ source: image }, { texture: drawable }, [8, 8]);
      readTexture({ ...picture, texture: drawable, blocks: (level) => [20 >> level, 12 >> level, 4] });
    },
  ];
  const { COPY_SRC: FROM, COPY_DST: TO, RENDER_ATTACHMENT } = GPUTextureUsage;
  const drawable = device.createTexture({
    size: [20, 12, 4],
    mipLevelCount: 2,
    format: "rgba8unorm",
    usage: FROM | TO | RENDER_ATTACHMENT,
  });
  for (let step = 0; step < steps; step++) await pick(...below(6) ? writes : others)();
  buffers.forEach(readBuffer);
  textures.forEach(readTexture);
  globalThis.outcome = { notes: await Promise.all(notes), accepted, staged };
};
