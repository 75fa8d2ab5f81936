// Evaluates the formulas that judge/export/ makes of a judge's NumPy code. All arrays are flat.

import { TYPES } from "../player/arrays.js";

const ELEMENTWISE = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  power: Math.pow,
  square: (a) => a * a,
  sqrt: Math.sqrt,
  negative: (a) => -a,
  absolute: Math.abs,
  minimum: (a, b) => Math.min(a, b),
  maximum: (a, b) => Math.max(a, b),
  hypot: (a, b) => Math.hypot(a, b),
  floor: Math.floor,
  ceil: Math.ceil,
  sign: Math.sign,
  exp: Math.exp,
  log: Math.log,
  log2: Math.log2,
  sin: Math.sin,
  cos: Math.cos,
  equal: (a, b) => a === b,
  not_equal: (a, b) => a !== b,
  less: (a, b) => a < b,
  less_equal: (a, b) => a <= b,
  greater: (a, b) => a > b,
  greater_equal: (a, b) => a >= b,
  isfinite: Number.isFinite,
  isnan: Number.isNaN,
  isinf: (a) => Math.abs(a) === Infinity,
  logical_and: (a, b) => a !== 0 && b !== 0,
  logical_or: (a, b) => a !== 0 || b !== 0,
  logical_not: (a) => a === 0,
  bitwise_and: (a, b) => a & b,
  bitwise_or: (a, b) => a | b,
  bitwise_xor: (a, b) => a ^ b,
  where: (condition, yes, no) => condition !== 0 ? yes : no,
};
const REDUCTIONS = { sum: ELEMENTWISE.add, max: ELEMENTWISE.maximum, min: ELEMENTWISE.minimum };

/** A readback is missing, or this browser lacks a type. */
export class CannotEvaluate extends Error {}

export class Formulas {
  #values = new Map();

  /** `data` holds the arrays of the formulas, and `readbacks` maps names to `{data}`. */
  constructor(formulas, data, readbacks) {
    Object.assign(this, { formulas, data, readbacks });
  }

  valuesOf(number) {
    if (!this.#values.has(number)) this.#values.set(number, this.#evaluate(this.formulas[number]));
    return this.#values.get(number);
  }

  #evaluate({ operation, dtype, size, inputs, name, group, offset }) {
    const Type = typeFor(dtype);
    const given = inputs.map((number) => this.valuesOf(number));
    const [first, second = [], third = []] = given;
    const stored = (Kind) =>
      new Kind(this.data.slice(offset, offset + size * Kind.BYTES_PER_ELEMENT));
    const filled = (valueAt) => {
      const result = new Type(size);
      for (let i = 0; i < size; i++) result[i] = valueAt(i);
      return result;
    };
    switch (operation) {
      case "read": {
        const { data } = this.readbacks.get(name) ?? {};
        if (!data) throw new CannotEvaluate(name);
        return data instanceof Type ? data : filled((i) => Number(data[i]));
      }
      case "constant":
        return stored(Type);
      case "gather": {
        const steps = stored(Int32Array);
        let position = 0;
        return filled((i) => first[position += steps[i]]);
      }
      case "join": {
        const joined = new Type(size);
        let start = 0;
        for (const part of given) {
          joined.set(part, start);
          start += part.length;
        }
        return joined;
      }
      case "cast":
        if (dtype === "bool") return filled((i) => first[i] !== 0);
        return filled((i) => dtype.includes("int") ? Math.trunc(first[i]) : first[i]);
      case "view":
        return new Type(first.slice().buffer);
      case "sort": {
        const sorted = first.slice();
        for (let start = 0; start < size; start += group) {
          sorted.subarray(start, start + group).sort();
        }
        return sorted;
      }
    }
    if (operation in REDUCTIONS) {
      const combine = REDUCTIONS[operation];
      return filled((i) => first.subarray(i * group, (i + 1) * group).reduce(combine));
    }
    const wraps = operation === "multiply" && dtype.endsWith("int32");
    const apply = wraps ? Math.imul : ELEMENTWISE[operation];
    return filled((i) =>
      apply(first[i % first.length], second[i % second.length], third[i % third.length])
    );
  }
}

function typeFor(dtype) {
  if (dtype === "float16" && !globalThis.Float16Array) throw new CannotEvaluate(dtype);
  return dtype.endsWith("int64") ? Float64Array : TYPES[dtype];
}
