const COUNTERS = ["count", "overflow", "processed", "invalid", "tail", "second"];
const RUNS = ["capacity_17", "stale_counter", "tail", "slot_for_id", "capacity_8000", "recovery"];
const WIDTH = 128;

export default function (page) {
  const image = page.picture("The GPU's image");
  const counters = page.table("Counters");

  async function show(names) {
    const rows = [];
    for (const name of names) {
      const { reads } = await page.play(name);
      image.show({ data: reads.results.data, shape: [WIDTH, WIDTH, 4] }, "linear");
      rows.push([name, ...reads.counters.data]);
    }
    counters.show(["run", ...COUNTERS], rows);
  }

  const fault = page.select("Fault", ["none", ...RUNS.slice(0, -1)], () => showChosen());
  const showChosen = () => show([fault.value === "none" ? "recovery" : fault.value]);
  page.button("All controls, then recovery", () => show(RUNS));
  page.ready(showChosen);
}
