export default function (page) {
  const [cpu, path, shaded] = ["ibl", "path", "shaded"].map((name) => page.asset(name));
  const picture = page.picture("The sphere, displayed as L / (1 + L)");
  const errors = page.table("Errors of the GPU's picture");
  let gpu;

  const gaps = () => gpu.data.map((value, i) => Math.abs(value - path.data[i]));
  const views = {
    "GPU IBL": () => gpu,
    "CPU path picture (stored)": () => path,
    "10 x difference": () => ({ data: gaps().map((gap) => 10 * gap), shape: gpu.shape }),
  };
  const show = () => picture.show(views[view.value](), "radiance");

  async function shade(name) {
    gpu = (await page.play(name)).reads.image;
    const squares = gaps().reduce((sum, gap) => sum + gap * gap, 0);
    const largest = page.difference(gpu, cpu);
    errors.show([name, "value"], [
      ["largest difference from the CPU's IBL", largest],
      ["MSE against the path picture", squares / (3 * shaded.data.filter(Boolean).length)],
    ]);
    show();
    page.log(`The GPU's picture differs from the CPU's by at most ${largest.toExponential(1)}.`);
  }

  page.button("Shade", () => shade("ibl"));
  page.button("Shade with a gain of 1", () => shade("gain_one"));
  const view = page.select("View", Object.keys(views), show);
  page.ready(() => shade("ibl"));
}
