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
  ldexp: (a, b) => a * 2 ** b,
  exponent: exponentOf,
  where: (condition, yes, no) => condition !== 0 ? yes : no,
};
const REDUCTIONS = { sum: ELEMENTWISE.add, max: ELEMENTWISE.maximum, min: ELEMENTWISE.minimum };

// NumPy adds in another order, and its other functions may differ from these in the last bits.
const ROUNDED_OTHERWISE = new Set(["sum", "power", "hypot", "exp", "log", "log2", "sin", "cos"]);
const EPSILON = { float16: 2 ** -10, float32: 2 ** -23, float64: 2 ** -52 };

/** A readback is missing, this browser lacks a type, or an integer has outgrown a float64. */
export class CannotEvaluate extends Error {}

export class Formulas {
  #values = new Map();
  #slacks = new Map();

  /** `data` holds the arrays of the formulas, and `readbacks` maps names to `{data}`. */
  constructor(formulas, data, readbacks) {
    Object.assign(this, { formulas, data, readbacks });
  }

  valuesOf(number) {
    if (!this.#values.has(number)) this.#values.set(number, this.#evaluate(this.formulas[number]));
    return this.#values.get(number);
  }

  /** By what share of themselves the values may differ from NumPy's, cancellation aside. */
  slackOf(number) {
    if (!this.#slacks.has(number)) {
      const { operation, dtype, inputs } = this.formulas[number];
      const epsilon = EPSILON[dtype] ?? 0;
      const isExact = () => {
        const terms = this.valuesOf(inputs[0]);
        return operation === "sum" && terms.every(Number.isInteger) &&
          terms.reduce((sum, term) => sum + Math.abs(term), 0) * epsilon <= 1;
      };
      const own = epsilon && ROUNDED_OTHERWISE.has(operation) && !isExact() ? 8 * epsilon : 0;
      this.#slacks.set(number, Math.max(own, ...inputs.map((input) => this.slackOf(input))));
    }
    return this.#slacks.get(number);
  }

  /** The names of the readbacks that these formulas take. */
  readsOf(numbers) {
    const all = new Set(numbers);
    for (const number of all) this.formulas[number].inputs.forEach((input) => all.add(input));
    return [...all].map((number) => this.formulas[number].name).filter(Boolean);
  }

  #evaluate({ operation, dtype, size, inputs, name, group, offset }) {
    const Type = typeFor(dtype);
    const given = inputs.map((number) => this.valuesOf(number));
    const [first, second = [], third = []] = given;
    const stored = (Kind) =>
      new Kind(this.data.slice(offset, offset + size * Kind.BYTES_PER_ELEMENT));
    const filled = (valueAt) => {
      const result = new Type(size);
      const [isInteger, least] = [dtype.includes("int"), dtype === "uint64" ? 0 : -Infinity];
      for (let i = 0; i < size; i++) {
        const value = result[i] = valueAt(i);
        if (isInteger && !(Number.isSafeInteger(value) && value >= least)) {
          throw new CannotEvaluate(dtype);
        }
      }
      return result;
    };
    switch (operation) {
      case "read": {
        const { data } = this.readbacks.get(name) ?? {};
        if (data?.length !== size) throw new CannotEvaluate(name);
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

/** As in `frexp`. The logarithm alone may round across a power of two. */
function exponentOf(value) {
  const nearest = Math.round(Math.log2(Math.abs(value)));
  if (!Number.isFinite(nearest)) return 0;
  return Math.abs(value) < 2 ** nearest ? nearest : nearest + 1;
}

function typeFor(dtype) {
  if (dtype === "float16" && !globalThis.Float16Array) throw new CannotEvaluate(dtype);
  return dtype.endsWith("int64") ? Float64Array : TYPES[dtype];
}
