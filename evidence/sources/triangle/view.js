export default function (page) {
  const pixels = page.table("Pixels read back from the canvas");

  async function redraw() {
    const { data, shape: [height, width] } = (await page.play("redraw")).reads.image;
    const order = page.canvasFormat.startsWith("bgra") ? [2, 1, 0, 3] : [0, 1, 2, 3];
    const rows = [[width / 2, height / 2], [0, 0]].map(([x, y]) => [
      `(${x}, ${y})`,
      order.map((channel) => data[4 * (y * width + x) + channel]).join(", "),
    ]);
    pixels.show(["pixel", "RGBA"], rows);
    page.log(`Read back as RGBA: ${rows.map(([at, rgba]) => `${rgba} at ${at}`).join(" and ")}.`);
  }

  const always = { needsDevice: false };
  const initialise = async () => {
    await page.connect({ simulateNoAdapter: noAdapter.checked });
    page.log("A new device has drawn the triangle.");
  };
  page.button("Initialise or recover", initialise, always);
  page.button("Redraw and read back", redraw);
  page.button("Provoke a usage error", async () => {
    const { events } = await page.play("missing_copy_dst");
    page.log(`Writing to a buffer without COPY_DST gave: ${events.error}.`);
  });
  page.button("Release the device", async () => {
    page.log(`The device was lost, with the reason: ${await page.release()}.`);
  });
  const noAdapter = page.checkbox("No adapter (simulated)", (checked) => {
    page.log(`“Initialise or recover” will now find ${checked ? "no" : "the"} adapter.`);
  }, always);
  page.ready(redraw);
}
