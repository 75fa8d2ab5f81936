// The ratio of two variants' times, as in timing/estimate.py, which explains the constants.

const [IGNORED_FROM, UPPER_QUARTILE, MOST_CORRELATION] = [4, 1.1503, 0.6];
const [CHANCE, TAIL_POWER, GULF, MOST_BLOCKS] = [0.0005, 1.5, 1.5, 15];

const sum = (values) => values.reduce((a, b) => a + b, 0);
const mean = (values) => sum(values) / values.length;
export const median = (values) => quantile(values, 0.5);

/** second/first, as the logarithm's `centre`, the `half` of its 95% interval, and a test. */
export function pairedRatio(first, second, sizes = blockSizes(first.length)) {
  const values = first.map((time, i) => Math.log(second[i] / time));
  const middle = median(values);
  const reach = IGNORED_FROM * quantile(values.map((v) => Math.abs(v - middle)), 0.75) /
    UPPER_QUARTILE;
  const far = values.map((v) => Math.min(((v - middle) / reach) ** 2, 1));
  const slope = mean(far.map((f) => (1 - f) * (1 - 5 * f)));
  const pulls = values.map((v, i) => reach ? (v - middle) * (1 - far[i]) ** 2 / slope : 0);
  const blocks = inBlocks(pulls, sizes);
  const means = blocks.map(mean);
  const acrossEdges = blocks.slice(1).map((block, i) => block[0] - blocks[i].at(-1));
  const betweenMeans = means.slice(1).map((each, i) => each - means[i]);
  const found = 0.6 * correlation(acrossEdges, pulls) + 0.3 * correlation(betweenMeans, means);
  const lasting = Math.min(Math.max(found, 0), MOST_CORRELATION);
  const error = Math.sqrt(variance(means) * (1 + lasting) / (1 - lasting) / means.length);
  const centre = middle + mean(means);
  const reachOf = (tails) => error * tQuantile(tails, means.length - 1);
  const isBeyondChance = (pairs) =>
    Math.abs(centre) - Math.log(GULF) > reachOf(0.05 / pairs) ||
    Math.abs(centre) > reachOf(CHANCE / pairs ** TAIL_POWER);
  return { centre, half: reachOf(0.05), isBeyondChance };
}

export function inBlocks(values, sizes) {
  let start = 0;
  return sizes.map((size) => values.slice(start, start += size));
}

function blockSizes(rounds) {
  const count = rounds <= MOST_BLOCKS ? rounds : Math.min(MOST_BLOCKS, rounds >> 1);
  return Array.from({ length: count }, (_, block) => Math.ceil((rounds - block) / count));
}

function quantile(values, share) {
  const sorted = Float64Array.from(values).sort();
  const place = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

function variance(values) {
  const centre = mean(values);
  return sum(values.map((v) => (v - centre) ** 2)) / (values.length - 1);
}

function correlation(steps, values) {
  const spread = variance(values);
  return spread ? 1 - mean(steps.map((step) => step ** 2)) / (2 * spread) : 0;
}

/** As in timing/student.py. */
function tQuantile(tails, freedom) {
  let [low, high] = [0, Math.PI / 2];
  for (let halving = 0; halving < 60; halving++) {
    const angle = (low + high) / 2;
    const [odd, cosine] = [freedom % 2, Math.cos(angle)];
    let [term, series] = [cosine ** odd, 0];
    for (let power = odd; power < freedom - 1; power += 2) {
      series += term;
      term *= cosine ** 2 * (power + 1) / (power + 2);
    }
    const share = odd ? 2 / Math.PI * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
    if (share < 1 - tails) low = angle;
    else high = angle;
  }
  return Math.sqrt(freedom) * Math.tan(high);
}
