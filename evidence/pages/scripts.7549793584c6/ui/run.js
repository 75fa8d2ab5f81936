// Run, with its progress, Stop, the verdict and the download.

import { measure } from "../player/measurement.js";
import { readChecks } from "../verdict/checks.js";
import { verdictOf } from "../verdict/verdict.js";
import { fetched, inflated } from "./fetching.js";
import { byId, element } from "./figures.js";
import { needsOf, weaknessOf } from "./needs.js";
import { showResults } from "./results.js";
import { showVerdict } from "./verdict.js";

// The workflow chooses its own adapter, and judges the record itself.
const isDriven = "driverCase" in globalThis;

export class RunControls {
  #allowed = true;
  #stopping = new AbortController();

  constructor(page, hasServer) {
    const { program } = page.player;
    Object.assign(this, { page, program, hasServer });
    const options = { needsDevice: false, parent: byId("run"), enabledIf: () => this.#allowed };
    this.start = page.button("Run", () => this.#run(), options);
    this.stop = element("button", { hidden: true, onclick: () => this.#stop() }, "Stop");
    this.progress = element("progress", { hidden: true, max: program.cases.length });
    this.link = element("a", { download: `${program.experiment}.gpurecord` });
    const save = { disabled: true, onclick: () => this.link.click() };
    this.download = element("button", save, "Download record");
    byId("run").prepend(this.start, this.stop, this.progress, this.download);
    if (program.scale === "full") {
      byId("needs").append(needsOf(program));
      byId("needs").hidden = false;
    }
    // Now, since the server may be gone by the end of a run.
    this.checks = isDriven ? null : fetched(document.body.dataset.checks)
      .then((file) => inflated(file).arrayBuffer()).then(readChecks).catch(() => null);
  }

  /** Keeps an adapter that is too weak from a full-size run. */
  async weighAdapter() {
    if (this.program.scale !== "full" || isDriven) return;
    this.#allowed = false;
    const weakness = await weaknessOf(this.page.player.device, this.program);
    this.#allowed = !weakness;
    if (!weakness || this.warned) return;
    const smaller = element("a", { href: "../index.html" }, "Run the small version instead");
    this.warned = element("p", { role: "alert" }, `${weakness.reason} `, smaller, ".");
    byId("needs").after(this.warned);
    if (weakness.mayTry) {
      const anyway = () => this.#run({ weigh: false });
      this.page.button("Run it here anyway", anyway, { needsDevice: false, parent: byId("run") });
    }
  }

  async #run({ weigh = true } = {}) {
    const { page } = this;
    this.#stopping = new AbortController();
    let measured;
    try {
      measured = await page.withOwnDevice(async (player) => {
        // The new device may be on another adapter, as after a crash of the GPU.
        if (weigh) await this.weighAdapter();
        return weigh && !this.#allowed ? null : this.#measure(player);
      });
    } catch (error) {
      if (!this.#stopping.signal.aborted) throw error;
    } finally {
      this.stop.hidden = this.progress.hidden = true;
    }
    if (this.#stopping.signal.aborted) return page.status("Stopped, so there is no record.");
    if (measured && isDriven) return fetched("record", { method: "POST", body: measured.file });
    if (measured) await this.#show(measured);
    await page.connect();
  }

  #measure(player) {
    const { signal } = this.#stopping;
    byId("results").replaceChildren();
    this.download.disabled = true;
    this.stop.hidden = this.progress.hidden = false;
    const measuring = measure(player, (name, index) => {
      signal.throwIfAborted();
      this.progress.value = index;
      this.page.status(`Running ${name} (${index + 1} of ${this.progress.max})…`);
    });
    // Work that has been submitted may take long to end, and Stop does not wait for it.
    return new Promise((resolve, reject) => {
      signal.onabort = () => reject(signal.reason);
      measuring.then(resolve, reject);
    });
  }

  #stop() {
    this.#stopping.abort();
    this.page.release();
  }

  async #show({ record, results, file }) {
    URL.revokeObjectURL(this.link.href);
    this.link.href = URL.createObjectURL(file);
    this.download.disabled = false;
    this.page.status("Judging…");
    let [summary, aside] = [null, ""];
    if (this.hasServer) {
      try {
        summary = await (await fetched("record", { method: "POST", body: file })).json();
      } catch (error) {
        aside = `The server did not judge this run (${error.message}).`;
      }
    }
    summary ??= verdictOf(record, results, await this.checks);
    showVerdict(byId("results"), summary, record, aside, this.link.download);
    showResults(byId("results"), results, this.page.player.data);
  }
}
