// The raw results of a reader's run: pictures, differences and median times.

import { blockArray, difference } from "../player/arrays.js";
import * as figures from "./figures.js";

export function showResults(section, results, data) {
  const parent = figures.folded(section, "Pictures, differences and times");
  const [differences, times] = [[], []];
  for (const { name, control, reads, arrays, timed } of results) {
    for (const read of reads) {
      const caption = `${name}: ${read.name}${control ? " (planted bug)" : ""}`;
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
  show("Difference from the reference", ["readback", "largest difference"], differences);
  show("Median times per repeat", [
    "timing",
    "variant",
    "repeats",
    "GPU µs",
    "encode µs",
    "wait µs",
  ], times);
  parent.closest("details").hidden = !parent.children.length;
}

function showImages(parent, caption, actual, expected, display) {
  const row = parent.appendChild(figures.element("div", { className: "side-by-side" }));
  figures.picture(row, caption).show(actual, display);
  if (!expected) return;
  const largest = difference(actual, expected) || 1;
  const data = Float32Array.from(
    actual.data,
    (v, i) => 255 * Math.abs(v - expected.data[i]) / largest,
  );
  figures.picture(row, "reference").show(expected, display);
  figures.picture(row, `difference; white is ${figures.brief(largest, 3)}`).show({
    data,
    shape: actual.shape,
  });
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
