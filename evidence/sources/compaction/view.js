const AUDIT = ["kept", "dropped", "holes", "stray writes"];

const counted = (count) => count.toLocaleString("en");

export default function (page) {
  const most = Number(page.asset("most").data[0]);
  const length = page.slider("Items", { min: 0, max: most, step: 1, value: 10007 }, run);
  const fraction = page.slider("Kept fraction", { min: 0, max: 1, step: 0.01, value: 0.5 }, run);
  const cramped = page.checkbox("Room for 1,000 items only", run);
  const table = page.table("Audit of one run");

  async function run() {
    const action = cramped.checked ? "cramped" : "roomy";
    const threshold = Math.round(fraction.valueAsNumber * 2 ** 24);
    page.write(action, new Uint32Array([length.valueAsNumber, threshold]));
    const [holes, strays, , , kept, dropped] = (await page.play(action)).reads.audit.data;
    table.show(AUDIT, [[kept, dropped, holes, strays].map(String)]);
    const room = cramped.checked ? "1,000" : "all";
    page.log(
      `Of ${counted(length.valueAsNumber)} items, with room for ${room}: ${counted(kept)} kept, ` +
        `${counted(dropped)} dropped, ${holes} holes and ${strays} stray writes.`,
    );
  }

  page.ready(run);
}
