// Loads the program, and wires up Run and the experiment's own view.

import { fetched, inflated } from "./fetching.js";
import { Page } from "./page.js";
import { RunControls } from "./run.js";

const [programFile, dataFile] = await Promise.all([fetched("program.bin"), fetched("data.bin")]);
const program = await inflated(programFile).json();
const data = await inflated(dataFile).arrayBuffer();
const hasServer = programFile.headers.get("Server-Timing") === "gpu-evidence";

// In the evidence, the pages share this script, and a view lies beside its own page.
const viewFile = document.body.dataset.view;
const view = viewFile ? await import(new URL(viewFile, document.baseURI)) : null;
// With no wait between these two, the page never seems idle before it has started.
const page = new Page(program, data);
page.enqueue(async () => {
  const run = new RunControls(page, hasServer);
  try {
    await page.connect();
    await run.weighAdapter();
  } finally {
    await view?.default(page);
  }
});
