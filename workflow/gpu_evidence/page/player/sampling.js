// Follows a timing's order of arms, as timing/sampling.py does in Python.
// The order and the batching constants come with the program.

export async function takeSamples({ timed, batching, samplers, pace, beforeLast, afterLast }) {
  const { order, cap_ns: cap } = pace;
  const repeats = batching ? await chooseRepeats(timed, batching, samplers, cap) : 1;
  const rows = [];
  for (const [position, arm] of order.entries()) {
    const isLast = position === order.lastIndexOf(arm) && arm < samplers.length;
    if (isLast) beforeLast(arm);
    rows.push([BigInt(arm), BigInt(repeats), ...await samplers[arm % samplers.length](repeats)]);
    if (isLast) await afterLast(arm);
  }
  const shape = [rows.length, rows[0].length];
  return { dtype: "uint64", shape, data: BigUint64Array.from(rows.flat()) };
}

async function chooseRepeats(timed, batching, samplers, cap) {
  const onCpu = timed.quantity === "encode";
  const readings = [];

  async function once(sampler, repeats) {
    const [encode, wait, ...stamps] = await sampler(repeats);
    readings.push(...(onCpu ? [0n, encode] : stamps));
    const span = stamps.length ? stamps[1] - stamps[0] : encode + wait;
    return { span: Number(onCpu ? encode : span), wall: Number(encode + wait) };
  }

  for (let repeats = 1;;) {
    let [shortest, wall] = [Infinity, 1];
    for (const sampler of samplers) {
      // The better of two, because a first use pays for compiling and allocating.
      const [a, b] = [await once(sampler, repeats), await once(sampler, repeats)];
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
    const grown = Math.min(Math.max(resolved, steady), batching.most_repeats);
    if (grown <= repeats) return repeats;
    repeats = grown;
  }
}

function gcd(a, b) {
  while (b) [a, b] = [b, a % b];
  return a < 0n ? -a : a;
}
