// The sentences of one Compare step, as in timing/comparison.py, which explains the constants.

import { inBlocks, median } from "./estimate.js";
import { CONTRADICTED, hasWinner, inconclusive, judgeTimes, sentence } from "./ratio.js";

const [WALL_SLACK_NS, WALL_SLACK_FACTOR, LONG_WAIT_NS] = [300e3, 1.05, 10e6];
const [LEAST_BUSY_SOFTWARE, LEAST_BUSY_HARDWARE] = [0.02, 0.001];
const [UNVARIED, PLAINLY_UNEQUAL] = [0.004, 1.5];

export const CHECKS_FAILED = "checks failed";

/** Every variant against the first. `voided(name)` may give a reason against its verdict. */
export function timingsOf(title, timed, { table, probes, software, voided }) {
  const names = timed.variants.map(({ name }) => name);
  const onCpu = timed.quantity === "encode";
  const rows = rowsOf(table, onCpu).slice(timed.warmups);
  const step = clockStep(rows, onCpu);
  const rowsBy = names.map((_, index) => rows.filter(({ arm }) => arm % names.length === index));
  const spans = rowsBy.map((own) => own.map(({ span }) => span));
  const medians = rowsBy.map((own, arm) => median(spans[arm]) / own[0]?.repeats);

  let unusable = rows[0]?.span === undefined ? "no timestamps" : "";
  if (!unusable && !onCpu && contradictsWallTime(rows, step, software)) unusable = CONTRADICTED;
  const excluded = new Map();
  for (const [arm, name] of names.entries()) {
    const refusal = timed.refused[name]?.replace(/\s+/g, " ");
    const unequal = !unusable && unequalRepeats(probes, timed, arm, medians[arm], step);
    if (refusal) excluded.set(arm, `${name} was refused: ${refusal}`);
    else if (unequal || voided(name)) excluded.set(arm, unequal || voided(name));
  }

  if (names.length === 1) {
    const reason = excluded.get(0) || unusable || (medians[0] > 0 ? "" : "clock too coarse");
    const time = `${names[0]} takes ${duration(medians[0])}${onCpu ? " to encode" : ""}`;
    return [{ name: title, sentence: reason ? `No time for ${names[0]}: ${reason}` : time }];
  }
  const right = [...names.keys()].filter((arm) => !excluded.has(arm));
  const first = right.length > 1 ? right[0] : 0;
  const method = {
    margin: timed.margin,
    step,
    blocks: timed.blocks,
    pairs: Math.max(right.length * (right.length - 1) / 2, 1),
    unvaried: onCpu || software ? 0 : UNVARIED,
  };
  return [...names.keys()].filter((arm) => arm !== first).map((arm) => {
    let reason = excluded.get(first) || excluded.get(arm) || unusable;
    const out = [first, arm].filter((each) => excluded.has(each));
    if (reason === CHECKS_FAILED && out.length === 1) reason += ` for ${names[out[0]]}`;
    const found = reason
      ? inconclusive(reason)
      : judgeTimes(spans[first], spans[arm], method, controlOf(rowsBy[0], spans, timed.blocks));
    return {
      name: names.length > 2 ? `${title}: ${names[arm]} against ${names[first]}` : title,
      sentence: sentence(names[first], names[arm], onCpu ? " to encode" : "", timed.margin, found),
    };
  });
}

function rowsOf({ data, shape: [count, width] }, onCpu) {
  return Array.from({ length: count }, (_, i) => {
    const row = data.subarray(i * width, (i + 1) * width);
    const [arm, repeats, encode, wait] = Array.from(row, Number);
    const stamps = [...row.subarray(4)];
    const onGpu = stamps.length ? Number(BigInt.asIntN(64, stamps[1] - stamps[0])) : undefined;
    return { arm, repeats, encode, wait, stamps, span: onCpu ? encode : onGpu };
  });
}

/** Browsers round their clocks to whole steps, so the greatest common divisor finds them. */
function clockStep(rows, onCpu) {
  const readings = onCpu
    ? rows.map(({ encode }) => BigInt(encode))
    : rows.flatMap(({ stamps }) => stamps.map((stamp) => stamp - rows[0].stamps[0]));
  const gcd = (a, b) => b ? gcd(b, a % b) : a;
  return Math.abs(Number(readings.reduce(gcd, 0n)));
}

function contradictsWallTime(rows, step, software) {
  const wall = ({ encode, wait }) => WALL_SLACK_FACTOR * (encode + wait) + WALL_SLACK_NS;
  if (rows.some((row) => row.span < 0 || row.span > wall(row) + step)) return true;
  const leastBusy = software ? LEAST_BUSY_SOFTWARE : LEAST_BUSY_HARDWARE;
  const isIdle = ({ span, wait }) => wait > LONG_WAIT_NS && span + step < leastBusy * wait;
  return [...Map.groupBy(rows, ({ arm }) => arm).values()].some((own) => own.every(isIdle));
}

function controlOf(firstRows, [first, ...rivals], sizes) {
  if (!first.length) return null;
  const rival = rivals.find((spans) => spans.length);
  if (rival?.every((span) => span > 0)) {
    const typical = median(rival);
    first = first.map((span, round) => span * typical / rival[round]);
  }
  const isOwn = inBlocks(firstRows, sizes).map(([{ arm }]) => arm === 0);
  const [own, twins] = [true, false].map((wanted) =>
    inBlocks(first, sizes).filter((_, block) => isOwn[block] === wanted)
  );
  const blocks = twins.slice(0, own.length).map(({ length }, i) => Math.min(length, own[i].length));
  const joined = (all) => blocks.flatMap((size, i) => all[i].slice(0, size));
  return blocks.length < 2 ? null : { own: joined(own), twin: joined(twins), blocks };
}

/** As in timing/repeats.py. */
function unequalRepeats(probes, timed, arm, medianNs, step) {
  const rows = probes ? rowsOf(probes, false).filter((row) => row.arm >> 1 === arm) : [];
  if (!rows.length) return "";
  const [fresh, used] = [0, 1].map((side) =>
    rows.filter((row) => row.arm % 2 === side).map(({ span }) => span)
  );
  const share = Math.min(rows[0].repeats * medianNs / Math.max(median(used), 1), 1);
  const isPlainlyLonger = (longer, shorter) =>
    [(spans) => Math.min(...spans), median].every((measure) =>
      measure(longer) - step > PLAINLY_UNEQUAL * (measure(shorter) + step)
    );
  const differ = hasWinner(judgeTimes(fresh, used, { margin: timed.margin * share, step })) ||
    isPlainlyLonger(fresh, used) || isPlainlyLonger(used, fresh);
  if (!differ) return "";
  const { name } = timed.variants[arm];
  return `later repeats of ${name} do ${median(used) < median(fresh) ? "less" : "more"} work ` +
    `than the first, because they read what it left in ${timed.carried[name]}. Restore that in ` +
    "the variant's `reset`, by a Copy from an untouched buffer or by a Clear";
}

function duration(ns) {
  const units = [["s", 1e9], ["ms", 1e6], ["µs", 1e3]];
  const [unit, size] = units.find(([, least]) => ns >= least) ?? ["ns", 1];
  return `${Number((ns / size).toPrecision(4))} ${unit}`;
}
