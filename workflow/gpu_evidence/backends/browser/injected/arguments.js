// Reads the arguments of WebGPU's calls as the browser would.

/** An iterator can be read only once, and the browser has yet to read it. */
export function itemsOf(iterable) {
  if (Array.isArray(iterable)) return iterable;
  if (!iterable?.[Symbol.iterator]) return [];
  const items = [...iterable];
  if (iterable.next) {
    const value = () => delete iterable[Symbol.iterator] && items.values();
    Object.defineProperty(iterable, Symbol.iterator, { configurable: true, value });
  }
  return items;
}

/** A size, an origin or a colour is a dictionary or a sequence. It is kept as a full sequence. */
export function vector(type, defaults) {
  const names = Object.keys(defaults);
  return (value) => {
    const given = value?.[Symbol.iterator] ? itemsOf(value) : names.map((name) => value?.[name]);
    return names.map((name, n) => given[n] === undefined ? defaults[name] : type(given[n]));
  };
}

export const extent = vector(Math.trunc, { width: 1, height: 1, depthOrArrayLayers: 1 });
export const corner = vector(Math.trunc, { x: 0, y: 0, z: 0 });

/** `start` and `length` count a typed array's elements, and otherwise bytes. */
export function bytesOf(data, start = 0, length = undefined) {
  const unit = data.BYTES_PER_ELEMENT ?? 1, skipped = Math.trunc(start) * unit;
  const size = length === undefined ? data.byteLength - skipped : Math.trunc(length) * unit;
  return new Uint8Array(data.buffer ?? data, (data.byteOffset ?? 0) + skipped, size);
}

/** As much as a `writeTexture` can read of its data, which may be a whole WebAssembly heap. */
export function bytesOfTexels(data, rows, [width, height, depth]) {
  const { offset = 0, bytesPerRow = 16 * width, rowsPerImage = height } = rows;
  return bytesOf(data).subarray(offset, offset + bytesPerRow * rowsPerImage * depth);
}
