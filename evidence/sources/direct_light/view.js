const ESTIMATORS = ["bsdf", "light", "mis"];
const LAMP_HALF_SIDE_OFFSET = 4;
const ESTIMATOR_OFFSET = 32;

export default function (page) {
  const pictures = ESTIMATORS.map((name) => page.picture(`Estimator ${name}`));
  const settings = page.text("Settings");
  let seed = 1;

  async function draw() {
    const rounds = 2 ** doublings.valueAsNumber;
    page.write("preview", new Float32Array([lamp.valueAsNumber]), LAMP_HALF_SIDE_OFFSET);
    for (const [estimator, picture] of pictures.entries()) {
      page.write("preview", new Uint32Array([estimator, rounds, seed]), ESTIMATOR_OFFSET);
      picture.show((await page.play("preview")).reads.radiance, "radiance");
    }
    settings.show(`${rounds} rounds a pixel, lamp half-side ${lamp.value}, seed ${seed}`);
  }

  const doublings = page.slider(
    "Rounds, as a power of 2",
    { min: 0, max: 9, step: 1, value: 4 },
    draw,
  );
  const lamp = page.slider(
    "Lamp half-side",
    { min: 0.02, max: 0.9, step: 0.02, value: 0.12 },
    draw,
  );
  page.button("Next seed", () => {
    seed += 1;
    return draw();
  });
  page.ready(draw);
}
