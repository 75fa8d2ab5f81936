// Carries the hooks into workers. The server does that for a script which it serves.

import { after, intercept, later, prototypeOf, reportError } from "./hooks.js";

// WebGPU's errors arrive late, so a worker that is told to end lives this much longer, unheard.
const LAST_WORDS_MS = 300;
const hooked = new Map();

const NAMED = ` ${settings.marker}`;
let born = 0;

function placeOf(frame) {
  if (frame === frame.parent) return "";
  const siblings = Array.from({ length: frame.parent.length }, (_, index) => frame.parent[index]);
  return `${placeOf(frame.parent)}/${siblings.indexOf(frame)}`;
}

/** A dedicated worker learns it from the end of its name, which the page does not get to see. */
function findLineage() {
  if (globalThis.document) return placeOf(globalThis);
  const [name, ...inherited] = (self.name ?? "").split(NAMED);
  Object.defineProperty(self, "name", { value: name, writable: true, configurable: true });
  return inherited.join() || `shared ${name}`;
}

/** Tells this realm from the page's others, in the same way at every visit. */
export const lineage = findLineage();

const workerWatchers = [];
/** Shows `watch` each new dedicated worker, before the page has it. */
export const onHookedWorker = (watch) => workerWatchers.push(watch);

const blobs = new Map();
after(URL, "createObjectURL", (address, _, [blob]) => blobs.set(address, blob));
after(URL, "revokeObjectURL", (_, __, [address]) => blobs.delete(address));

const scriptAt = (...parts) => URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));

function withHooks(address) {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  try {
    request.send();
  } catch {
    // The page's security policy forbids reading it, which costs the script its "use strict".
    return blobs.has(address) ? scriptAt(`(${install})();\n`, blobs.get(address)) : address;
  }
  const [opening] = request.responseText.match(new RegExp(settings.opening));
  const source = `${opening}\n;(${install})();\n${request.responseText.slice(opening.length)}`;
  if (address.startsWith("data:")) return `data:text/javascript,${encodeURIComponent(source)}`;
  return scriptAt(source);
}

const ended = new WeakSet();

for (const name of ["Worker", "SharedWorker"].filter((name) => globalThis[name])) {
  globalThis[name] = new Proxy(globalThis[name], {
    construct(original, [script, options], subclass) {
      const address = String(script);
      if (/^(blob|data):/.test(address)) {
        // One address for one script, or a shared worker would not be shared.
        if (!hooked.has(address)) hooked.set(address, withHooks(address));
        script = hooked.get(address);
      }
      if (name === "Worker") {
        options = { ...options, name: `${options?.name ?? ""}${NAMED}${lineage}+${born++}` };
      }
      const worker = Reflect.construct(original, [script, options], subclass);
      if (name === "Worker") workerWatchers.forEach((watch) => watch(worker));
      worker.addEventListener("message", (event) => {
        if (ended.has(worker)) event.stopImmediatePropagation();
      });
      worker.addEventListener("error", (event) => {
        // The driver sees the request of a window's worker, but not that of a worker's.
        if (globalThis.document || event instanceof ErrorEvent) return;
        reportError("RequestFailed", `the worker ${address.slice(0, 200)} did not load`);
      });
      return worker;
    },
  });
}

intercept(prototypeOf("Worker"), "terminate", (proceed, worker) => {
  ended.add(worker);
  later(() => proceed(), LAST_WORDS_MS);
});

if (globalThis.DedicatedWorkerGlobalScope) {
  addEventListener("message", (event) => ended.has(self) && event.stopImmediatePropagation());
  intercept(self, "close", (proceed) => {
    ended.add(self);
    later(() => proceed(), LAST_WORDS_MS);
  });
}
