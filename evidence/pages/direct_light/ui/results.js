// Shows a reader's own run. It describes; verdicts come from the judge in Python.

import { blockArray, difference } from "../player/arrays.js";
import * as figures from "./figures.js";

export function showResults(parent, results, data) {
  const problems = results.flatMap(({ name, errors, unsupported }) => [
    ...errors.map(({ kind, message, place }) => [name, `${place} ${kind}: ${message}`]),
    ...unsupported.map((need) => [name, `Your adapter lacks ${need}`]),
  ]);
  const [differences, times] = [[], []];
  for (const { name, control, reads, arrays, timed } of results) {
    for (const read of reads) {
      const caption = `${name}: ${read.name}${control ? " (deliberate bug)" : ""}`;
      const [actual, expected] = [
        arrays.get(read.name),
        read.expect && blockArray(data, read.expect),
      ];
      if (expected) differences.push([caption, difference(actual, expected)]);
      if (read.display) showImages(parent, caption, actual, expected, read.display);
    }
    for (const [timing, declared] of Object.entries(timed)) {
      if (arrays.has(timing)) {
        times.push(...medians(`${name}/${timing}`, declared, arrays.get(timing)));
      }
    }
  }
  const show = (caption, header, rows) =>
    rows.length && figures.table(parent, caption).show(header, rows);
  show("Problems", ["case", "problem"], problems);
  show("Difference from the reference", ["readback", "largest difference"], differences);
  show("Median times per repeat", [
    "timing",
    "variant",
    "repeats",
    "GPU µs",
    "encode µs",
    "wait µs",
  ], times);
}

export function showVerdict(parent, { verdict, answer, checks, controls, timings, rankings }) {
  const box = figures.element("div", { className: "figures" });
  figures.text(box, "Verdict").show(`${verdict}\n${answer}`);
  figures.table(box, "Checks").show(
    ["check", "result", "observed", "limit", "detail"],
    checks.toSorted((a, b) => a.passed - b.passed).map((check) => [
      check.name,
      check.passed ? "pass" : "FAIL",
      check.observed,
      check.limit,
      check.detail ?? "",
    ]),
  );
  if (controls.length) {
    const rows = controls.map((
      c,
    ) => [c.name, c.caught ? "caught" : "MISSED", c.rejected_by.join(", ")]);
    figures.table(box, "Controls").show(["control", "result", "rejected by"], rows);
  }
  for (const { name, sentence } of rankings) figures.text(box, name).show(`${sentence}.`);
  if (timings.length) {
    const rows = timings.map(({ name, sentence, note }) => [name, `${sentence}. ${note}`]);
    figures.table(box, "Timings").show(["timing", "verdict"], rows);
  }
  parent.prepend(...box.children);
}

function showImages(parent, caption, actual, expected, display) {
  figures.picture(parent, caption).show(actual, display);
  if (!expected) return;
  const largest = difference(actual, expected) || 1;
  const data = Float32Array.from(
    actual.data,
    (v, i) => 255 * Math.abs(v - expected.data[i]) / largest,
  );
  figures.picture(parent, "reference").show(expected, display);
  figures.picture(parent, "difference; white is largest").show({ data, shape: actual.shape });
}

/** A row of samples holds arm, repeats, encode ns, wait ns, then pairs of timestamps. */
function medians(timing, { variants, warmups }, { data, shape: [count, width] }) {
  const rows = Array.from({ length: count }, (_, i) => data.subarray(i * width, (i + 1) * width));
  const gpuTime = (row) => row.slice(4).reduce((sum, t, i) => i % 2 ? sum + t : sum - t, 0n);
  return variants.flatMap(({ name }, arm) => {
    const own = rows.slice(warmups).filter((row) => row[0] === BigInt(arm));
    if (!own.length) return [];
    const repeats = Number(own[0][1]);
    const median = (pick) =>
      own.map((row) => Number(pick(row))).sort((a, b) => a - b)[own.length >> 1] / repeats / 1000;
    const gpu = width > 4 ? median(gpuTime) : null;
    return [[timing, name, repeats, gpu, median((row) => row[2]), median((row) => row[3])]];
  });
}
