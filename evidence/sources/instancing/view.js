export default function (page) {
  async function preview() {
    await page.play(`${mode.value} ${count.value}`);
    const draws = mode.value === "instanced" ? "one draw" : `${count.value} draws`;
    page.log(`${count.value} quads in ${draws}.`);
  }
  const count = page.select("Quads", ["64", "1024", "4096"], preview);
  const mode = page.select("Mode", ["instanced", "individual"], preview);
  const picture = page.picture("Every draw starts at instance 0 (planted bug)");
  const outcome = page.text("Planted bug");

  page.button("Run the planted bug", async () => {
    const image = (await page.play("first_instance_zero")).reads.individual;
    const { data: expected, shape: [side] } = page.asset("quads_64");
    const size = image.shape[0];
    const centre = (index) => Math.floor((index + 0.5) * size / side);
    const pixel = (data, index) => data.subarray(4 * index, 4 * index + 4);
    const wrong = [...Array(side * side).keys()].filter((quad) => {
      const at = centre(Math.floor(quad / side)) * size + centre(quad % side);
      return page.difference(pixel(image.data, at), pixel(expected, quad)) > 1;
    });
    picture.show(image);
    outcome.show(`${wrong.length} of ${side * side} quads have the wrong centre.`);
  });
  page.ready(preview);
}
