const ALPHA_OFFSET = 48;
const SIDES = { "air into glass": [1, 1.5], "glass into air": [1.5, 1] };

export default function (page) {
  const picture = page.picture("Conductor");
  const peak = page.text("Highlight");
  const diagram = page.plot("Rays at the interface");
  const shares = page.text("Fresnel term");

  async function drawSphere() {
    page.write("metal", new Float32Array([alpha.valueAsNumber]), ALPHA_OFFSET);
    const { radiance } = (await page.play("sphere")).reads;
    picture.show(radiance, "radiance");
    const red = radiance.data.reduce((most, value, i) => i % 4 ? most : Math.max(most, value), 0);
    peak.show(`alpha ${alpha.value}: the brightest red is ${red.toFixed(3)}`);
  }

  async function drawRays() {
    const radians = angle.valueAsNumber * Math.PI / 180;
    const [x, z] = [Math.sin(radians), Math.cos(radians)];
    const [near, far] = SIDES[side.value];
    page.write("ray", new Float32Array([x, 0, z, near, 0, 0, 1, far]));
    const [backX, , backZ, fresnel, onX, , onZ] = (await page.play("ray")).reads.scattered.data;
    const ray = (label, endX, endZ) => ({ label, x: [0, endX], y: [0, endZ] });
    const series = [
      { label: "surface", x: [-1, 1], y: [0, 0] },
      ray("incident", x, z),
      ray("reflected", backX, backZ),
    ];
    const refracts = onX !== 0 || onZ !== 0;
    if (refracts) series.push(ray("refracted", onX, onZ));
    diagram.show({
      series,
      xLabel: "x",
      yLabel: "z",
      xRange: [-1, 1],
      yRange: [-1, 1],
      square: true,
    });
    shares.show(`F = ${fresnel.toFixed(4)}${refracts ? "" : ", total reflection"}`);
  }

  const alpha = page.slider("Alpha", { min: 0.05, max: 1, step: 0.05, value: 0.35 }, drawSphere);
  const side = page.select("Direction", Object.keys(SIDES), drawRays);
  const angle = page.slider("Angle in degrees", { min: 0, max: 89, step: 1, value: 30 }, drawRays);
  page.ready(async () => {
    await drawSphere();
    await drawRays();
  });
}
