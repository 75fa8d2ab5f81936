// Knows what a realm is waiting for, so that no frame overtakes an asset that is still loading.

import { after, intercept, later, nextTask, prototypeOf, report } from "./hooks.js";
import { onHookedWorker } from "./workers.js";

// A stream may never end, and a worker of a thread pool may never answer.
const GIVE_UP_MS = 5000;
const pending = new Set();
/** Grows whenever the realm starts to wait for something that may change its layout. */
export let started = 0;

const ignore = () => {};
export const orGiveUp = (promise) =>
  Promise.race([promise.then(ignore, ignore), new Promise((end) => later(end, GIVE_UP_MS))]);

function hold(promise, { stirs = true } = {}) {
  const ended = promise.then(ignore, ignore).then(() => pending.delete(ended));
  pending.add(ended);
  if (stirs) started++;
}

/** Resolves once nothing is pending, and nothing new has followed from it. */
export async function atRest() {
  do {
    await Promise.all(pending);
    await nextTask();
  } while (pending.size);
}

let lastInLine = Promise.resolve();

/** Loads end in the order in which they began, each in a task of its own. */
function inOrder(promise) {
  const turn = lastInLine.then(() => orGiveUp(promise)).then(nextTask);
  promise.catch(ignore);
  lastInLine = turn;
  hold(turn);
  return turn.then(() => promise);
}

export function held(promise, limited = (same) => same) {
  hold(limited(promise));
  // A promise of its own, so that a rejection which the page ignores is still reported.
  return promise.then();
}

export const eventOf = (target, types) =>
  new Promise((resolve) => {
    for (const type of types) target.addEventListener(type, resolve, { once: true });
  });

const loadingImages = new WeakSet();

/** Keeps an image's event back until its turn, and then sends one like it. */
function announceInOrder(image) {
  if (loadingImages.has(image)) return;
  loadingImages.add(image);
  const { promise: arrived, resolve } = Promise.withResolvers();
  const listening = new AbortController();
  const keepBack = (event) => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    listening.abort();
    loadingImages.delete(image);
    resolve(event.type);
  };
  for (const type of ["load", "error"]) {
    image.addEventListener(type, keepBack, { capture: true, signal: listening.signal });
  }
  inOrder(arrived).then((type) => image.dispatchEvent(new Event(type)));
}

function watchLoads() {
  const bodies = ["arrayBuffer", "blob", "bytes", "json", "text"];
  const loads = [
    [globalThis, ["fetch", "createImageBitmap"]],
    [prototypeOf("Response"), bodies],
    [prototypeOf("Blob"), bodies],
    [prototypeOf("HTMLImageElement"), ["decode"]],
    [prototypeOf("FontFace"), ["load"]],
    [prototypeOf("ImageDecoder"), ["decode"]],
    [prototypeOf("OffscreenCanvas"), ["convertToBlob"]],
    [prototypeOf("SubtleCrypto"), ["digest"]],
    [WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
  ];
  for (const [owner, methods] of loads) {
    for (const method of methods) intercept(owner, method, (proceed) => inOrder(proceed()));
  }
  const reader = prototypeOf("ReadableStreamDefaultReader");
  intercept(reader, "read", (proceed) => held(proceed(), orGiveUp));

  const until = (target, ...types) => hold(orGiveUp(eventOf(target, types)));
  after(prototypeOf("XMLHttpRequest"), "send", (_, request) => {
    if (request.readyState !== request.DONE) until(request, "loadend");
  });
  for (const method of ["readAsArrayBuffer", "readAsDataURL", "readAsText"]) {
    after(prototypeOf("FileReader"), method, (_, file) => until(file, "loadend"));
  }
  if (!globalThis.document) return;
  const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
  after(source, "set", (_, image) => image.loading === "lazy" || announceInOrder(image));
  Object.defineProperty(HTMLImageElement.prototype, "src", source);
  if (document.readyState !== "complete") until(globalThis, "load");
}

function watchTheGpu() {
  const waits = {
    GPU: ["requestAdapter"],
    GPUAdapter: ["requestDevice"],
    GPUDevice: ["createComputePipelineAsync", "createRenderPipelineAsync", "popErrorScope"],
    GPUShaderModule: ["getCompilationInfo"],
  };
  for (const [name, methods] of Object.entries(waits)) {
    for (const method of methods) intercept(prototypeOf(name), method, (go) => held(go()));
  }
  // These may come in every frame, and a paint after each would halve the frame rate.
  for (const [name, method] of [["GPUBuffer", "mapAsync"], ["GPUQueue", "onSubmittedWorkDone"]]) {
    intercept(prototypeOf(name), method, (proceed) => {
      const promise = proceed();
      hold(promise, { stirs: false });
      return promise.then();
    });
  }
}

/** A worker that was started, or sent a message, is asked to say when it has dealt with that. */
function watchWorkers() {
  const ASK = `${settings.marker}at rest?`;
  const ANSWER = `${settings.marker}at rest`;
  const FAREWELL = `${settings.marker}closed`;
  const { postMessage } = prototypeOf("Worker") ?? {};
  const [askers, enders] = [new WeakMap(), new WeakMap()];
  onHookedWorker((worker) => {
    const answers = [];
    const { promise: ended, resolve: end } = Promise.withResolvers();
    enders.set(worker, end);
    const answer = () => Promise.race([ended, new Promise((resolve) => answers.push(resolve))]);
    const ask = () => {
      postMessage.call(worker, ASK);
      return answer();
    };
    worker.addEventListener("message", (event) => {
      if (event.data !== ANSWER && event.data !== FAREWELL) return;
      event.stopImmediatePropagation();
      if (event.data === FAREWELL) end();
      else answers.shift()?.();
    });
    // Its first answer is unasked, and shows that it will keep our questions from the page.
    const listening = answer().then(() => askers.set(worker, ask)).then(ask);
    hold(orGiveUp(Promise.race([listening, eventOf(worker, ["error"])])));
  });
  after(prototypeOf("Worker"), "postMessage", (_, worker) => {
    if (askers.has(worker)) hold(orGiveUp(askers.get(worker)()));
  });
  after(prototypeOf("Worker"), "terminate", (_, worker) => enders.get(worker)?.());
  if (globalThis.SharedWorker) {
    globalThis.SharedWorker = new Proxy(SharedWorker, {
      construct(original, given, subclass) {
        const worker = Reflect.construct(original, given, subclass);
        report({ shared: new URL(given[0], document.baseURI).href });
        return worker;
      },
    });
  }
  if (!globalThis.DedicatedWorkerGlobalScope) return;
  const say = self.postMessage.bind(self);
  addEventListener("message", (event) => {
    if (event.data !== ASK) return;
    event.stopImmediatePropagation();
    atRest().then(() => say(ANSWER));
  });
  after(self, "close", () => say(FAREWELL));
  say(ANSWER);
}

if (!settings.timed) {
  watchLoads();
  watchTheGpu();
  watchWorkers();
}
