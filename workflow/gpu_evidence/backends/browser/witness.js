// Runs before an existing page's own scripts. It notes the adapter that the page gets, the errors
// that the page may swallow, and which text and values are newer than the driver's last action.
// The driver puts `identify`, the entry's `markup` and the `selectors` to watch in scope.

(() => {
  const state = { adapters: [], errors: [], hidden: false };
  const noteError = (error) =>
    state.errors.push({ kind: error.constructor.name, message: error.message });
  document.addEventListener("visibilitychange", () => state.hidden ||= document.hidden);

  function observe(prototype, method, onResult, onRejection) {
    const original = prototype[method];
    prototype[method] = function (...parameters) {
      const promise = original.apply(this, parameters);
      promise.then((result) => onResult?.(result, this), (error) => onRejection?.(error));
      // A promise of its own, so that a rejection which the page ignores is still reported.
      return promise.then();
    };
  }

  const devices = [];
  if (navigator.gpu) {
    observe(GPUAdapter.prototype, "requestDevice", (device, adapter) => {
      state.adapters.push(identify(adapter));
      devices.push(device);
      device.addEventListener("uncapturederror", ({ error }) => noteError(error));
      device.lost.then((loss) => loss.reason === "destroyed" || noteError(loss));
    }, noteError);
    observe(GPUDevice.prototype, "popErrorScope", (error) => error && noteError(error));
    observe(GPUDevice.prototype, "createComputePipelineAsync", null, noteError);
    observe(GPUDevice.prototype, "createRenderPipelineAsync", null, noteError);
  }

  function texts(node) {
    if (node.nodeType === Node.TEXT_NODE) return [node.data];
    if (node.nodeName === "TEXTAREA" || node.nodeName === "INPUT") return [node.value];
    if (node.nodeName === "SCRIPT" || node.nodeName === "STYLE") return [];
    return [...node.childNodes].flatMap(texts);
  }

  function linesOf(selector, root = document) {
    const found = [...root.querySelectorAll(selector)].flatMap(texts);
    return found.flatMap((text) => text.split("\n")).map((line) => line.trim()).filter(Boolean);
  }

  // A line is old for as long as the element keeps showing it, however often the page draws it
  // again. That covers logs that grow at either end, or drop their oldest lines.
  class Watch {
    constructor(selector, root) {
      Object.assign(this, { selector, old: linesOf(selector, root), seen: false });
    }

    /** Each new line, whole and without an old line that it merely extends. */
    look() {
      this.seen ||= Boolean(document.querySelector(this.selector));
      const [waiting, kept] = [[...this.old], []];
      const take = (fits) => {
        const index = waiting.findIndex(fits);
        return index < 0 ? "" : kept[kept.push(...waiting.splice(index, 1)) - 1];
      };
      const fresh = linesOf(this.selector).filter((line) => !take((old) => old === line))
        .map((line) => {
          const extended = take((old) => line.startsWith(old) || line.endsWith(old));
          return [line, line.replace(extended, "")];
        });
      if (document.readyState !== "loading") this.old = kept;
      return fresh;
    }
  }

  // What the markup itself says is no output.
  const parsed = new DOMParser().parseFromString(markup, "text/html");
  const watches = (names, root) => new Map(names.map((name) => [name, new Watch(name, root)]));
  const sinceLoad = watches(selectors.failures, parsed);
  let sinceAction = watches(selectors.steps, parsed);

  let lastException = "";

  function evaluate(expression) {
    try {
      const value = (0, eval)(expression);
      if (value instanceof Promise) throw new TypeError("a promise is not a value");
      return value;
    } catch (error) {
      lastException = String(error);
    }
  }

  const asJson = (value) =>
    JSON.stringify(value, (_, item) => {
      if (ArrayBuffer.isView(item)) return Array.from(item);
      return typeof item === "bigint" ? String(item) : item;
    });

  // What each expression was at the last action, for as long as it has not changed.
  let unchanged = new Map();

  function follow() {
    for (const watch of [...sinceLoad.values(), ...sinceAction.values()]) watch.look();
    for (const [expression, [value, json]] of unchanged) {
      const now = evaluate(expression);
      if (!Object.is(now, value) || asJson(now) !== json) unchanged.delete(expression);
    }
  }

  // A handler often clears its output and writes it again before the driver looks.
  const changes = { subtree: true, childList: true, characterData: true };
  new MutationObserver(follow).observe(document, changes);
  for (const type of ["click", "change"]) addEventListener(type, follow);

  globalThis.gpuEvidenceWitness = {
    beforeAction(expressions) {
      sinceAction = watches(selectors.steps, document);
      const values = expressions.map((expression) => [expression, evaluate(expression)]);
      unchanged = new Map(values.map(([expression, v]) => [expression, [v, asJson(v)]]));
    },

    newLines: (selector) => sinceAction.get(selector).look(),
    linesSinceLoad: (selector) => sinceLoad.get(selector).look(),
    neverSeen: () => [...sinceLoad.values()].filter(({ seen }) => !seen).map((w) => w.selector),

    freshJson(expression) {
      follow();
      lastException = "";
      const value = evaluate(expression) ?? null;
      return unchanged.has(expression) || value === null ? null : asJson(value) ?? null;
    },

    async settle() {
      await Promise.all(devices.map((device) => device.queue.onSubmittedWorkDone()));
      await new Promise((resolve) => setTimeout(resolve, 20));
    },

    state: () => ({ ...state, lastException }),
  };
})();
