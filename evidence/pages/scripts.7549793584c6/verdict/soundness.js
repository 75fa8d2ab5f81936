// The checks that hold for every run, as in judge/soundness.py.

import { placeOf } from "./checks.js";

export function soundnessChecks({ cases, hidden }, results, referenceFailures = []) {
  const errors = new Map();
  for (const { name, errors: met } of cases) {
    for (const { kind, message, place } of met) {
      const line = `${`${name}: ${place}`.trim()} ${kind}: ${message}`;
      if (!errors.has(place || message)) errors.set(place || message, line);
    }
  }
  const lacking = cases.filter(({ unsupported, optional }) => unsupported.length && !optional)
    .map(({ name, unsupported }) => `${name} needs ${unsupported.join(", ")}`);
  return [
    absent("reference holds", referenceFailures, "a run is only as right as its reference"),
    absent("no errors", [...errors.values()], "after an error or a lost device, results are stale"),
    absent("adapter supports the plan", lacking, "a case that did not run has shown nothing"),
    absent(
      "page stayed visible",
      hidden ? ["the tab was hidden"] : [],
      "a browser throttles a hidden tab",
    ),
    absent(
      "readbacks are finite",
      [...notFinite(cases, results)],
      "WGSL gives NaN and infinity no meaning",
    ),
  ];
}

function* notFinite(cases, results) {
  for (const [index, { name, control, infinities }] of cases.entries()) {
    if (control) continue;
    for (const [read, { dtype, shape, data }] of results[index].arrays) {
      if (!dtype.startsWith("float")) continue;
      const isWrong = infinities.includes(read) ? Number.isNaN : (v) => !Number.isFinite(v);
      const first = data.findIndex(isWrong);
      if (first >= 0) yield `${name}/${read} at ${placeOf(first, shape)}`;
    }
  }
}

function absent(name, problems, reason) {
  const more = problems.length > 3 ? [`and ${problems.length - 3} more`] : [];
  return {
    name,
    reason,
    passed: !problems.length,
    observed: problems.length,
    relation: "<=",
    limit: 0,
    counts: "problems",
    detail: [...problems.slice(0, 3), ...more].join("\n"),
  };
}
