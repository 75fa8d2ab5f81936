// Turns a write to the queue into copies from a staging buffer: the bytes that each needs, taken
// at once, and how to encode it. A write that is empty, or that the browser would refuse, has none.

import { bytesOf, bytesOfTexels, corner, extent, itemsOf } from "./arguments.js";

const ROW_ALIGNMENT = 256;
/** Direct3D splits a copy whose texels start elsewhere. */
const TEXELS_ALIGNMENT = 512;

export const roundUp = (value, step) => Math.ceil(value / step) * step;
const areCounts = (...values) => values.every((value) => Number.isSafeInteger(value) && value >= 0);
const takesOnlyWholeImages = ({ format }) => /depth|stencil/.test(format);

function isData(data) {
  const memory = ArrayBuffer.isView(data) ? data.buffer : data;
  return /ArrayBuffer$/.test(memory[Symbol.toStringTag]) && !memory.resizable && !memory.growable;
}

export function copiesToBuffer(buffer, givenOffset, data, start = 0, length = undefined) {
  const writable = buffer.usage & GPUBufferUsage.COPY_DST && buffer.mapState === "unmapped";
  if (!writable || !isData(data)) return [];
  const [offset, bytes] = [Math.trunc(givenOffset), bytesOf(data, start, length)];
  const [skipped, size] = [bytes.byteOffset - (data.byteOffset ?? 0), bytes.length];
  if (!size || !areCounts(offset / 4, size / 4, Math.trunc(start), Math.trunc(length ?? 0))) {
    return [];
  }
  if (skipped + size > data.byteLength || offset + size > buffer.size) return [];
  const encode = (encoder, from, at) => encoder.copyBufferToBuffer(from, at, buffer, offset, size);
  return [{ bytes: bytes.slice(), alignment: 4, encode }];
}

export function copiesToTexture(destination, data, layout, givenSize, mostBytes) {
  const { texture, mipLevel = 0, origin = {}, aspect = "all" } = destination;
  const block = settings.stopwatch.blocks[texture.format]?.[aspect];
  if (!block || !isData(data) || !isSpeltRight(origin, givenSize)) return [];
  const to = { texture, mipLevel: Math.trunc(mipLevel), origin: corner(origin), aspect };
  const size = extent(givenSize);
  if (!fitsTexture(to, size, block)) return [];

  const rowBytes = size[0] / block.width * block.bytes;
  const [rows, images] = [size[1] / block.height, size[2]];
  // Each may be left out only where there is nothing to step over.
  const { offset = 0, bytesPerRow = rows * images > 1 ? 0 : rowBytes } = layout;
  const { rowsPerImage = images > 1 ? 0 : rows } = layout;
  const [first, rowStep, imageRows] = [offset, bytesPerRow, rowsPerImage].map(Math.trunc);
  const end = first + rowStep * (imageRows * (images - 1) + rows - 1) + rowBytes;
  if (!areCounts(first, rowStep, imageRows) || Math.max(rowStep, imageRows) >= 2 ** 32) return [];
  if (rowStep < rowBytes || imageRows < rows || end > data.byteLength) return [];

  const given = { offset: first, bytesPerRow: rowStep, rowsPerImage: imageRows };
  const source = bytesOfTexels(data, given, size);
  const pitch = roundUp(rowBytes, ROW_ALIGNMENT);
  if (takesOnlyWholeImages(texture) && pitch * rows > mostBytes) return [];
  return pieces(rows, images, Math.floor(mostBytes / pitch)).map(([top, height, front, depth]) => {
    const bytes = new Uint8Array(pitch * height * depth);
    for (let row = 0; row < height * depth; row++) {
      const from = rowStep * (imageRows * (front + Math.floor(row / height)) + top + row % height);
      bytes.set(source.subarray(from, from + rowBytes), pitch * row);
    }
    const [x, y, z] = to.origin;
    const part = { ...to, origin: [x, y + top * block.height, z + front] };
    const encode = (encoder, buffer, at) => {
      const staged = { buffer, offset: at, bytesPerRow: pitch, rowsPerImage: height };
      encoder.copyBufferToTexture(staged, part, [size[0], height * block.height, depth]);
    };
    return { bytes, alignment: TEXELS_ALIGNMENT, encode };
  });
}

function isSpeltRight(origin, size) {
  if (typeof origin !== "object" || itemsOf(origin).length > 3) return false;
  if (!size[Symbol.iterator]) return size.width !== undefined;
  return [1, 2, 3].includes(itemsOf(size).length);
}

function fitsTexture({ texture, mipLevel, origin }, size, block) {
  if (!(texture.usage & GPUTextureUsage.COPY_DST) || texture.sampleCount > 1) return false;
  if (!areCounts(mipLevel) || mipLevel >= texture.mipLevelCount) return false;
  const steps = [block.width, block.height, 1];
  return [texture.width, texture.height, texture.depthOrArrayLayers].every((side, axis) => {
    const [start, length, step] = [origin[axis], size[axis], steps[axis]];
    const shrinks = axis < 2 || texture.dimension === "3d";
    const room = shrinks ? roundUp(Math.max(side >> mipLevel, 1), step) : side;
    if (axis < 2 && takesOnlyWholeImages(texture) && length !== room) return false;
    return length > 0 && areCounts(start / step, length / step) && start + length <= room;
  });
}

/** The first row, the rows, the first image and the images of each piece of at most `mostRows`. */
function pieces(rows, images, mostRows) {
  const [height, depth] = [Math.min(rows, mostRows), Math.max(Math.floor(mostRows / rows), 1)];
  const all = [];
  for (let front = 0; front < images; front += depth) {
    for (let top = 0; top < rows; top += height) {
      all.push([top, Math.min(height, rows - top), front, Math.min(depth, images - front)]);
    }
  }
  return all;
}
