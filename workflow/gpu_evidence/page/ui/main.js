// Loads the program, and wires up Run, the download and the experiment's own view.

import { element } from "./figures.js";
import { measure } from "../player/measurement.js";
import { Page } from "./page.js";
import { showResults, showVerdict } from "./results.js";

async function fetched(name, options) {
  const response = await fetch(name, options);
  if (response.ok) return response;
  throw new Error(`${name}: ${response.status} ${(await response.text()).slice(0, 300)}`);
}

const [programFile, dataFile] = await Promise.all([fetched("program.bin"), fetched("data.bin")]);
const inflated = (file) => new Response(file.body.pipeThrough(new DecompressionStream("deflate")));
const program = await inflated(programFile).json();
const data = await inflated(dataFile).arrayBuffer();
const hasCollector = programFile.headers.get("Server-Timing") === "gpu-evidence";

const page = new Page(program, data);
const [controls, shown] = ["run", "results"].map((id) => document.getElementById(id));
const link = element("a", { download: `${program.experiment}.gpurecord` });
const download = element(
  "button",
  { disabled: true, onclick: () => link.click() },
  "Download record",
);

async function run() {
  shown.replaceChildren();
  download.disabled = true;
  URL.revokeObjectURL(link.href);
  const { record, results, file } = await page.withOwnDevice((player) =>
    measure(player, (progress) => page.status(progress))
  );
  showResults(shown, results, data);
  if (hasCollector) {
    const summary = await (await fetched("record", { method: "POST", body: file })).json();
    if (summary) showVerdict(shown, summary);
  }
  if (record.hidden) throw new Error("The tab was hidden, which voids the run. Run it again.");
  const broken = record.cases.filter(({ errors }) => errors.length).length;
  page.log(`Ran ${record.cases.length} cases; ${broken} met an error.`);
  if (!hasCollector) page.log("For a verdict, give the record to `gpu-evidence import`.");
  link.href = URL.createObjectURL(file);
  download.disabled = broken > 0;
}

const view = document.body.dataset.view ? await import("../view.js") : null;
page.enqueue(async () => {
  try {
    await page.connect();
  } finally {
    page.button("Run", run, { needsDevice: false, parent: controls });
    controls.append(download);
    await view?.default(page);
  }
});
