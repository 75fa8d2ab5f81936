// Applies a judge's exported checks to a run, as api/checks.py would.

import { CannotEvaluate, Formulas } from "./formulas.js";

/** `file` is the inflated `checks.bin`. */
export function readChecks(file) {
  const length = new DataView(file).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(file, 4, length)));
  return { ...header, data: file.slice(4 + length) };
}

/** A check of several comparisons fails if one does, but passes only if all could be made. */
export function applyChecks({ checks, formulas, data }, readbacks) {
  const table = new Formulas(formulas, data, readbacks);
  const [applied, notApplied] = [[], []];
  for (const { name, reason, comparisons, whole } of checks) {
    const made = comparisons.map((comparison) => attempt(comparison, table)).filter(Boolean);
    const worst = made.reduce((a, b) => b.excess > a.excess ? b : a, made[0]);
    if (worst && (!worst.passed || (whole && made.length === comparisons.length))) {
      const { excess: _, part, detail, ...result } = worst;
      const preface = detail && comparisons.length > 1 ? `${part}: ` : "";
      const reads = made.flatMap((each) => each.reads ?? []);
      applied.push({ name, reason, ...result, reads, detail: preface + detail });
    } else {
      notApplied.push(name);
    }
  }
  return { applied, notApplied };
}

function attempt({ name, relation, shape, operands }, table) {
  try {
    const arrays = operands.map((number) => table.valuesOf(number));
    const result = { part: name, ...compare(relation, shape, arrays) };
    if (result.passed) return result;
    // A miss that this page's own rounding may have made is left to the full judge.
    const slack = Math.max(...operands.map((number) => table.slackOf(number)));
    return slack && compare(relation, shape, arrays, slack).passed
      ? null
      : { ...result, reads: table.readsOf(operands) };
  } catch (error) {
    if (error instanceof CannotEvaluate) return null;
    throw error;
  }
}

function compare(relation, shape, [actual, expected, allowed = [0]], slack = 0) {
  const isBound = relation === "<=" || relation === ">=";
  // A bound looks at the extreme alone, so -inf is under any limit beside a finite value.
  const mayBeInfinite = isBound && actual.some(Number.isFinite);
  let [wrong, firstWrong, worst] = [0, 0, { excess: -Infinity }];
  for (let i = 0; i < actual.length; i++) {
    const other = expected[i % expected.length];
    const gap = actual[i] === other ? 0 : Math.abs(actual[i] - other);
    const observed = isBound ? actual[i] : gap;
    const limit = isBound ? other : allowed[i % allowed.length];
    const beyond = relation === ">=" ? limit - observed : observed - limit;
    const holds = beyond <= (slack && slack * Math.abs(other)) &&
      (Number.isFinite(observed) || mayBeInfinite);
    if (!holds && wrong++ === 0) firstWrong = i;
    let excess = beyond / (Math.abs(limit) || 1);
    if (!isBound && gap === 0) excess = -1;
    if (!holds && !Number.isFinite(observed)) excess = Infinity;
    if (excess > worst.excess) worst = { excess, observed, limit };
  }
  const result = { ...worst, passed: !wrong, relation: isBound ? relation : "<=", detail: "" };
  if (wrong) {
    const found = `${actual[firstWrong]}, ${isBound ? "limit" : "expected"} ` +
      expected[firstWrong % expected.length];
    const count = `${wrong} of ${actual.length} ${isBound ? "are beyond it" : "differ"}`;
    const place = placeOf(firstWrong, shape);
    result.detail = shape.length ? `${count}; first at ${place}: ${found}` : found;
  }
  if (relation !== "equal") return result;
  return { ...result, observed: wrong, counts: "values differ", out_of: actual.length };
}

export function placeOf(flatIndex, shape) {
  const index = [];
  for (const size of shape.toReversed()) {
    index.unshift(flatIndex % size);
    flatIndex = Math.floor(flatIndex / size);
  }
  return `[${index.join(", ")}]`;
}
