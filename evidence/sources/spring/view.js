const METHODS = ["explicit", "semi-implicit"];
// Byte offsets into the shader's Job.
const [STEP_SIZE, METHOD_AND_STEPS] = [8, 16];

export default function (page) {
  const [mass, stiffness, amplitude, duration] = page.asset("model").data;
  const omega = Math.sqrt(stiffness / mass);
  const energyOf = (x, v) => (mass * v * v + stiffness * x * x) / 2;
  const [position, energy] = ["Position", "Energy"].map(page.plot);
  const stability = page.text("Stability");
  const smooth = Array.from({ length: 441 }, (_, i) => duration * i / 440);

  async function simulate() {
    const h = step.valueAsNumber;
    const steps = Math.round(duration / h);
    page.write("job", Float32Array.of(h), STEP_SIZE);
    page.write("job", Uint32Array.of(method.selectedIndex, steps), METHOD_AND_STEPS);
    const { data } = (await page.play("simulate")).reads.states;
    const t = Array.from({ length: steps + 1 }, (_, n) => n * h);
    const joules = t.map((_, n) => energyOf(data[2 * n], data[2 * n + 1]));

    position.show({
      series: [
        { label: "exact", x: smooth, y: smooth.map((s) => amplitude * Math.cos(omega * s)) },
        { label: "GPU", x: t, y: t.map((_, n) => data[2 * n]), dots: true },
      ],
      xLabel: "time (s)",
      yLabel: "x (m)",
    });
    energy.show({
      series: [
        { label: "exact", x: t, y: t.map(() => Math.log10(joules[0])) },
        { label: "GPU", x: t, y: joules.map(Math.log10) },
      ],
      xLabel: "time (s)",
      yLabel: "log10(E / 1 J)",
    });
    const rule = method.selectedIndex
      ? `Semi-implicit Euler is bounded only for h < ${2 / omega} s.`
      : "Explicit Euler grows at every h.";
    const reached = Number(Math.max(...joules).toPrecision(6));
    stability.show(`${rule} In ${steps} steps of ${h} s the energy reached ${reached} J.`);
  }

  const method = page.select("Method", METHODS, simulate);
  const step = page.slider(
    "Step h (s)",
    { min: 0.01, max: 1.2, step: 0.01, value: 0.05 },
    simulate,
  );
  page.ready(simulate);
}
