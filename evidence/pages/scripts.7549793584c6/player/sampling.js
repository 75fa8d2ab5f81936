// Follows a timing's order of arms, as timing/sampling.py does in Python.
// The order and the batching constants come with the program.

export async function takeSamples(arms, pace, repeats) {
  const rows = [];
  let warmups = 0;
  for (const [position, arm] of pace.order.entries()) {
    if (pace.moves.includes(position)) arms.move();
    if (!arms.legal.includes(arm % arms.count)) continue;
    const isLast = position === pace.order.lastIndexOf(arm) && arm < arms.count;
    if (isLast) arms.beforeLast(arm);
    rows.push([BigInt(arm), BigInt(repeats), ...await arms.sample(arm, repeats)]);
    if (isLast) await arms.afterLast(arm);
    if (position < pace.warmups) warmups++;
  }
  return { rows, warmups };
}

export async function takeProbes(variant, samplers, most, pace, batching) {
  let wall = 1;
  for (const sampler of samplers) {
    const [encode, wait] = await sampler(1);
    wall = Math.max(wall, Number(encode + wait));
  }
  const affordable = Math.floor(batching.steady_share_of_cap * pace.cap_ns / wall);
  const [repeats, rows] = [Math.max(Math.min(most, affordable), 1), []];
  for (const arm of batching.probe_order) {
    rows.push([BigInt(2 * variant + arm), BigInt(repeats), ...await samplers[arm](repeats)]);
  }
  return rows;
}

export async function calibrate(arms, { cap_ns: cap }, batching, mostRepeats, onCpu) {
  const readings = [];

  async function once(arm, repeats) {
    const [encode, wait, ...stamps] = await arms.sample(arm, repeats);
    readings.push(...(onCpu ? [0n, encode] : stamps));
    const span = stamps.length ? stamps[1] - stamps[0] : encode + wait;
    return { span: Number(onCpu ? encode : span), wall: Number(encode + wait) };
  }

  for (let repeats = 1;;) {
    let [shortest, wall] = [Infinity, 1];
    for (const arm of arms.legal) {
      // The better of two, because a first use pays for compiling and allocating.
      const [a, b] = [await once(arm, repeats), await once(arm, repeats)];
      shortest = Math.min(shortest, a.span, b.span);
      wall = Math.max(wall, Math.min(a.wall, b.wall));
    }
    const step = Number(readings.reduce((found, reading) => gcd(found, reading - readings[0]), 0n));
    const grownFor = (wanted, longestWall) => {
      if (shortest >= wanted && shortest > 0) return repeats;
      const growth = Math.min(
        shortest > 0 ? 1.1 * wanted / shortest : Infinity,
        batching.most_growth,
      );
      return Math.min(Math.ceil(repeats * growth), Math.floor(repeats * longestWall / wall));
    };
    const resolved = grownFor(batching.clock_steps * step, cap);
    const steady = grownFor(batching.steady_ns, batching.steady_share_of_cap * cap);
    const grown = Math.min(Math.max(resolved, steady), mostRepeats);
    if (grown <= repeats) return repeats;
    repeats = grown;
  }
}

function gcd(a, b) {
  while (b) [a, b] = [b, a % b];
  return a < 0n ? -a : a;
}
