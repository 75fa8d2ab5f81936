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
      // In one cell, since six columns do not fit a phone.
      const counts = COUNTERS.map((counter, i) => `${counter} ${reads.counters.data[i]}`);
      rows.push([name, counts.join(", ")]);
    }
    counters.show(["run", "counters"], rows);
    const [last, listed] = rows.at(-1);
    page.log(`${last === "recovery" ? "Without a planted bug" : `With ${last}`}: ${listed}.`);
  }

  const bug = page.select("Planted bug", ["none", ...RUNS.slice(0, -1)], () => showChosen());
  const showChosen = () => show([bug.value === "none" ? "recovery" : bug.value]);
  page.button("All planted bugs, then none", () => show(RUNS));
  page.ready(showChosen);
}
