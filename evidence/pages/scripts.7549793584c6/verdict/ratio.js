// From two variants' times to a verdict and its sentence, as in timing/verdict.py.

import { median, pairedRatio } from "./estimate.js";

const [CLOCK_STEPS, FEWEST_PAIRS] = [100, 6];
export const CONTRADICTED = "timestamps contradict wall time";
const TOO_COARSE = "clock too coarse";

export const inconclusive = (reason) => ({ verdict: "inconclusive", reason });
export const hasWinner = ({ verdict }) => verdict === "faster" || verdict === "slower";

/** `control` is `{own, twin, blocks}`, if the first variant was timed against its twin. */
export function judgeTimes(first, second, method, control) {
  const { margin, step, blocks, pairs = 1, unvaried = 0 } = method;
  const twins = control ? [control.own, control.twin] : [];
  const lowest = [first, second, ...twins].flat().reduce((a, b) => Math.min(a, b));
  if (lowest <= 0) return inconclusive(lowest < 0 ? CONTRADICTED : TOO_COARSE);
  if (first.length < FEWEST_PAIRS) return inconclusive("too few pairs");
  const estimate = pairedRatio(first, second, blocks);
  const rounding = roundingOf([first, second], step);
  const interval = widened(estimate, unvaried, rounding);
  if (control) {
    const itself = pairedRatio(control.own, control.twin, control.blocks);
    const aa = widened(itself, unvaried, roundingOf(twins, step));
    if (hasWinner({ verdict: verdictOf(aa, margin, itself.isBeyondChance(1)) })) {
      return { ...inconclusive("A/A failed"), ...interval };
    }
  }
  const verdict = verdictOf(interval, margin, estimate.isBeyondChance(pairs));
  if (verdict !== "inconclusive") return { verdict, ...interval };
  let reason = isTight(interval, margin) ? "at the edge of the margin" : "too noisy";
  if (verdictOf(interval, margin, true) !== "inconclusive") reason = "could still be chance";
  if (rounding > 1) reason = TOO_COARSE;
  return { verdict, reason, ...interval };
}

/** As in timing/sentences.py. */
export function sentence(first, second, aside, margin, { verdict, reason, ratio, low, high }) {
  if (!ratio) return `No verdict on ${second} against ${first}: ${reason}`;
  let decimals = Math.max(2 - Math.floor(Math.log10(ratio)), 0);
  for (let more = 0; more < 2; more++) {
    if (low.toFixed(decimals) === high.toFixed(decimals)) decimals++;
  }
  const range = `(${low.toFixed(decimals)} to ${high.toFixed(decimals)})`;
  if (verdict === "same") {
    const within = Number((100 * margin).toPrecision(6));
    return `${second} takes as long as ${first}${aside}, to within ${within}% ${range}`;
  }
  const found = `${second} takes ${ratio.toFixed(decimals)} times as long as ${first}${aside}`;
  return `${verdict === "inconclusive" ? `No verdict, ${reason}: ` : ""}${found} ${range}`;
}

function roundingOf(arms, step) {
  const medians = arms.map(median);
  if (Math.min(...medians) >= CLOCK_STEPS * step) return 1;
  return medians.reduce((product, time) => product * time / Math.max(time - step, step / 2), 1);
}

function widened({ centre, half }, unvaried, rounding) {
  const factor = Math.exp(Math.hypot(half, Math.log1p(unvaried))) * rounding;
  const ratio = Math.exp(centre);
  return { ratio, low: ratio / factor, high: ratio * factor };
}

function isTight({ low, high }, margin) {
  const isJustAbove = (value) => 1 < value && value <= 1 + margin;
  const oneSided = isJustAbove(low) || isJustAbove(1 / high);
  return high / low <= (1 + margin) ** (oneSided ? 4 : 2);
}

function verdictOf({ low, high }, margin, beyondChance) {
  const [below, above] = [1 / (1 + margin), 1 + margin];
  if (beyondChance && high < below) return "faster";
  if (beyondChance && low > above) return "slower";
  return below <= low && high <= above ? "same" : "inconclusive";
}
