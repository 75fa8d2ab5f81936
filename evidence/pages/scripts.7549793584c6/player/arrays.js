// Typed arrays with a shape, and the one-file record.

export const TYPES = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  bool: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  // Older browsers lack the type. Its bytes still reach the record unchanged.
  float16: globalThis.Float16Array ?? Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function emptyArray(dtype, shape) {
  return { dtype, shape, data: new TYPES[dtype](shape.reduce((a, b) => a * b, 1)) };
}

export function blockArray(buffer, { dtype, shape, offset, size }) {
  const Type = TYPES[dtype];
  return { dtype, shape, data: new Type(buffer, offset, size / Type.BYTES_PER_ELEMENT) };
}

/** The largest absolute difference. A shorter `expected` repeats, as it does for a Repeat step. */
export function difference(actual, expected) {
  const [a, b] = [actual.data ?? actual, expected.data ?? expected];
  let largest = 0;
  for (let i = 0; i < a.length; i++) {
    largest = Math.max(largest, Math.abs(Number(a[i]) - Number(b[i % b.length])));
  }
  return largest;
}

/** A Blob, which Chrome also posts some thirty times faster than a typed array. */
export function packRecord(record, arrays) {
  const listed = [...arrays].map(([name, { dtype, shape }]) => ({ name, dtype, shape }));
  const header = new TextEncoder().encode(JSON.stringify({ record, arrays: listed }));
  const contents = [...arrays.values()].map(({ data }) => data);
  return new Blob(["GPUR", Uint32Array.of(header.length), header, ...contents]);
}
