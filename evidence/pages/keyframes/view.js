const DURATION_MS = 2000;

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const mix = (a, b, s, t) => a.map((value, i) => s * value + t * b[i]);
const sameSide = (a, b) => dot(a, b) < 0 ? b.map((value) => -value) : b;
const angleOf = ([, , z, w]) => 2 * Math.atan2(z, w);
const tipOf = (pose) => [Math.cos(angleOf(pose)), Math.sin(angleOf(pose)), 0];

function alongArc(a, b, u) {
  const angle = Math.acos(dot(a, b));
  return mix(a, b, ...[1 - u, u].map((share) => Math.sin(share * angle) / Math.sin(angle)));
}

const METHODS = {
  SLERP: (a, b, u) => alongArc(a, sameSide(a, b), u),
  naive(a, b, u) {
    const half = ((1 - u) * angleOf(a) + u * angleOf(b)) / 2;
    return [0, 0, Math.sin(half), Math.cos(half)];
  },
  NLERP(a, b, u) {
    const chord = mix(a, sameSide(a, b), 1 - u, u);
    return chord.map((value) => value / Math.hypot(...chord));
  },
};

export default function (page) {
  const [keys, times, tips] = ["keys", "times", "tips"].map((name) => [...page.asset(name).data]);
  const poseAt = (between, ms) => between(keys.slice(0, 4), keys.slice(4), ms / DURATION_MS);
  const angle = page.text("Angle");
  const probes = page.table("The page's interpolation and the midpoint pixels");
  let startedAt;

  async function draw() {
    const pose = poseAt(METHODS[method.value], time.valueAsNumber);
    page.write("pose", Float32Array.from(pose));
    await page.play("draw");
    angle.show(`${(angleOf(pose) * 180 / Math.PI).toFixed(2)} degrees`);
  }

  async function probe(name, between) {
    playback.stop();
    const errors = times.map((seconds, i) => {
      const tip = tipOf(poseAt(between, 1000 * seconds));
      return Math.hypot(...mix(tip, tips.slice(3 * i), 1, -1));
    });
    const largest = Math.max(...errors);
    page.write("pose", Float32Array.from(poseAt(between, DURATION_MS / 2)));
    const { data, shape: [, width] } = (await page.play("probe")).reads.image;
    const pixel = (x, y) => data.subarray(4 * (y * width + x)).subarray(0, 4).join(", ");
    probes.show([name, "value"], [
      ["largest error of the nine tips", largest],
      ["pixel (36, 128)", pixel(36, 128)],
      ["pixel (220, 128)", pixel(220, 128)],
    ]);
    page.log(`With ${name}, the rod's tip is off by at most ${Number(largest.toPrecision(2))}.`);
  }

  // The pose follows the clock, not the count of frames. Resuming shifts the start.
  const playback = page.animation((now) => {
    startedAt ??= now - time.valueAsNumber;
    time.value = (now - startedAt) % DURATION_MS;
    return draw();
  }, () => toggle.textContent = "Play");

  const time = page.slider("Time (ms)", { min: 0, max: DURATION_MS, value: 1000 }, draw);
  // At once, or a frame that is already queued would move the slider back.
  time.addEventListener("input", () => playback.stop());
  const method = page.select("Interpolation", Object.keys(METHODS), (name) => {
    page.log(`Interpolating by ${name}.`);
    return draw();
  });
  const toggle = page.button("Play", () => {
    if (playback.running) return playback.stop();
    startedAt = null;
    toggle.textContent = "Pause";
    playback.start();
  });
  page.button("Probe SLERP", () => probe("SLERP", METHODS.SLERP));
  page.button("Probe without the sign choice", () => probe("no sign choice", alongArc));
  page.ready(draw);
}
