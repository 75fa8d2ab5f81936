export default function (page) {
  const scene = page.select("Scene", ["cornell", "mixed"], restart);
  const schedule = page.select("Schedule", ["megakernel", "wavefront"], restart);
  const live = page.animation(addSample, () => toggle.textContent = "Converge");
  const toggle = page.button("Converge", () => {
    if (live.running) return live.stop();
    toggle.textContent = "Pause";
    live.start();
  });
  page.button("Add one sample", addSample);
  page.button("Start again", restart);
  const picture = page.picture("Live image");
  const progress = page.text("Progress");
  const plot = page.plot("Noise");
  let noise;

  async function restart() {
    noise = { label: "root mean square standard error", x: [], y: [] };
    await page.play(`${scene.value}/clear`);
    await addSample();
    page.log(`Started ${scene.value} again, as a ${schedule.value}.`);
  }

  async function addSample() {
    // Eight floats a pixel: the mean, the number of samples, the standard error and padding.
    const { data, shape } = (await page.play(`${scene.value}/${schedule.value}`)).reads.film;
    const pixels = shape[0] * shape[1];
    const image = new Float32Array(3 * pixels);
    let variance = 0;
    for (let i = 0; i < image.length; i++) {
      const place = 8 * Math.floor(i / 3) + i % 3;
      image[i] = data[place];
      variance += data[place + 4] ** 2 / image.length;
    }
    const samples = data[3];
    picture.show({ data: image, shape: [shape[0], shape[1], 3] }, "linear");
    progress.show(`Samples a pixel: ${samples}`);
    if (samples > 1) {
      noise.x.push(Math.log2(samples));
      noise.y.push(Math.log2(variance) / 2);
      plot.show({ series: [noise], xLabel: "log2 samples", yLabel: "log2 error" });
    }
  }

  page.ready(restart);
}
