const ESTIMATORS = ["bsdf", "light", "mis"];
const ESTIMATOR_OFFSET = 32;
const DOUBLINGS = [0, 2, 4, 6, 8, 10];
// Light sampling and MIS have nearly the same error, so the later is drawn smaller and dashed.
const DOT_SIZES = [8, 13, 6];

export default function (page) {
  const picture = page.picture("Render");
  const errorPicture = page.picture("Ten times its error");
  const summary = page.text("Squared error");
  const plot = page.plot("Error against rounds, with lines for pure noise");
  const constants = page.asset("mse_times_rounds").data;
  let grid;
  let seed = 1;

  async function render(estimator, rounds) {
    grid ??= (await page.play("grid")).reads.radiance;
    page.write("preview", new Uint32Array([estimator, rounds, seed]), ESTIMATOR_OFFSET);
    const image = (await page.play("preview")).reads.radiance;
    const error = image.data.map((value, i) => Math.abs(value - grid.data[i]));
    // The fourth channel is 1 in both images.
    const mse = error.reduce((sum, e) => sum + e * e, 0) / (0.75 * error.length);
    return { image, error, mse };
  }

  async function draw() {
    const estimator = ESTIMATORS.indexOf(choice.value);
    const rounds = 2 ** doublings.valueAsNumber;
    const { image, error, mse } = await render(estimator, rounds);
    picture.show(image, "radiance");
    errorPicture.show({ data: error.map((e) => 10 * e), shape: image.shape }, "radiance");
    const expected = constants[estimator] / rounds;
    summary.show(
      `${choice.value}, ${rounds} rounds, seed ${seed}: MSE ${mse.toExponential(2)}, ` +
        `noise alone predicts ${expected.toExponential(2)}`,
    );
  }

  async function sweep() {
    const [series, falls] = [[], []];
    for (const [estimator, label] of ESTIMATORS.entries()) {
      const y = [];
      for (const power of DOUBLINGS) y.push(Math.log10((await render(estimator, 2 ** power)).mse));
      falls.push(`${label} ${Math.round(10 ** (y[0] - y.at(-1)))} times`);
      const predicted = DOUBLINGS.map((power) => Math.log10(constants[estimator] / 2 ** power));
      series.push({ label, x: DOUBLINGS, y, dots: DOT_SIZES[estimator], colour: estimator });
      series.push({ x: DOUBLINGS, y: predicted, dashed: label === "mis", colour: estimator });
    }
    const logs = series.flatMap(({ y }) => y);
    plot.show({
      series,
      xLabel: "log2 of the rounds",
      yLabel: "log10 of the MSE",
      xRange: [-1, 11],
      yRange: [Math.floor(Math.min(...logs) - 0.2), Math.ceil(Math.max(...logs) + 0.2)],
    });
    page.log(`From 1 round to ${2 ** DOUBLINGS.at(-1)}, the MSE falls: ${falls.join(", ")}.`);
    plot.element.scrollIntoView({ block: "nearest" });
  }

  const choice = page.select("Estimator", ESTIMATORS, draw);
  const doublings = page.slider(
    "Rounds, as a power of 2",
    { min: 0, max: 10, step: 1, value: 4 },
    draw,
  );
  page.button("Next seed", () => {
    seed += 1;
    return draw();
  });
  page.button("Plot the convergence", sweep);
  page.ready(draw);
}
