// Follows a timing's order of arms, as measure/sampling.py does natively.
// The order and the batching constants come with the plan.

export async function takeSamples({ timed, batching, samplers, order, afterLast }) {
  const repeats = timed.margin ? await chooseRepeats(timed, batching, samplers) : 1;
  const rows = [];
  for (const [position, arm] of order.entries()) {
    rows.push([BigInt(arm), BigInt(repeats), ...await samplers[arm % samplers.length](repeats)]);
    if (position === order.lastIndexOf(arm) && arm < samplers.length) await afterLast(arm);
  }
  const shape = [rows.length, rows[0].length];
  return { dtype: "uint64", shape, data: BigUint64Array.from(rows.flat()) };
}

async function chooseRepeats(timed, batching, samplers) {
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
    const wanted = Math.max(batching.clock_steps * step, batching.shortest_ns);
    const growth = Math.min(1.1 * wanted / Math.max(shortest, 1), batching.most_growth);
    const affordable = Math.min(repeats * batching.longest_wall_ns / wall, batching.most_repeats);
    const grown = Math.min(Math.ceil(repeats * growth), Math.floor(affordable));
    if (shortest >= wanted || grown <= repeats) return repeats;
    repeats = grown;
  }
}

function gcd(a, b) {
  while (b) [a, b] = [b, a % b];
  return a < 0n ? -a : a;
}
