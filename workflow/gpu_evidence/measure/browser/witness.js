// Runs before an existing page's own scripts. It notes the adapter that the page gets, the errors
// that the page may swallow, and which text and values are newer than the driver's last action.
// The driver puts `identify` and the entry's `markup` in scope.

(() => {
  const state = { adapters: [], errors: [], hidden: false };
  const noteError = (kind, message) => state.errors.push({ kind, message });
  document.addEventListener("visibilitychange", () => state.hidden ||= document.hidden);

  function after(prototype, method, observe) {
    const original = prototype[method];
    prototype[method] = async function (...parameters) {
      const result = await original.apply(this, parameters);
      observe(result, this);
      return result;
    };
  }

  const devices = [];
  if (navigator.gpu) {
    after(GPUAdapter.prototype, "requestDevice", (device, adapter) => {
      state.adapters.push(identify(adapter));
      devices.push(device);
      device.addEventListener("uncapturederror", ({ error }) => {
        noteError(error.constructor.name, error.message);
      });
      device.lost.then(({ reason, message }) => {
        if (reason !== "destroyed") noteError("GPUDeviceLost", message);
      });
    });
    after(GPUDevice.prototype, "popErrorScope", (error) => {
      if (error) noteError(error.constructor.name, error.message);
    });
  }

  // For each text node written since the last action, the part of it that is new.
  let fresh = new WeakMap();

  function textNodes(root) {
    if (root.nodeType === Node.TEXT_NODE) return [root];
    if (root.nodeName === "SCRIPT" || root.nodeName === "STYLE") return [];
    return [...root.childNodes].flatMap(textNodes);
  }

  // `log.textContent += line` writes the old lines again, and they stay old.
  function noteWrite(oldText, oldFresh, nodes) {
    const text = nodes.map((node) => node.data).join("");
    const stale = text.length > oldText.length ? oldText.length - oldFresh.length : 0;
    const start = text.startsWith(oldText) ? stale : 0;
    const end = !start && text.endsWith(oldText) ? text.length - stale : text.length;
    let at = 0;
    for (const node of nodes) {
      fresh.set(node, node.data.slice(Math.max(start - at, 0), Math.max(end - at, 0)));
      at += node.data.length;
    }
  }

  function noteMutations(mutations) {
    for (const { type, target, oldValue, addedNodes, removedNodes } of mutations) {
      if (type === "characterData") {
        noteWrite(oldValue, fresh.get(target) ?? "", [target]);
      } else {
        const removed = [...removedNodes].flatMap(textNodes);
        const oldText = removed.map((node) => node.data).join("");
        noteWrite(oldText, freshOf(removed), [...addedNodes].flatMap(textNodes));
      }
    }
  }

  const freshOf = (nodes) => nodes.map((node) => fresh.get(node) ?? "").join("");
  const observer = new MutationObserver(noteMutations);
  const changes = { childList: true, characterData: true, characterDataOldValue: true };
  observer.observe(document, { subtree: true, ...changes });

  // What the markup itself says is no output. Module scripts run after this moment.
  document.addEventListener("readystatechange", () => {
    if (document.readyState !== "interactive") return;
    noteMutations(observer.takeRecords());
    const parsed = new DOMParser().parseFromString(markup, "text/html");
    const written = new Set(textNodes(parsed).map((node) => node.data));
    textNodes(document).filter((node) => written.has(node.data)).forEach((n) => fresh.delete(n));
  });

  function evaluate(expression) {
    try {
      return (0, eval)(expression);
    } catch {
      return undefined;
    }
  }

  const asJson = (value) =>
    JSON.stringify(value, (_, item) => {
      if (ArrayBuffer.isView(item)) return Array.from(item);
      return typeof item === "bigint" ? String(item) : item;
    });

  // What each expression was at the last action, for as long as it has not changed.
  let unchanged = new Map();

  function forgetChanged() {
    for (const [expression, [value, json]] of unchanged) {
      const now = evaluate(expression);
      if (!Object.is(now, value) || asJson(now) !== json) unchanged.delete(expression);
    }
  }

  // A handler often resets a flag and sets it again before the driver looks.
  for (const type of ["click", "change"]) addEventListener(type, forgetChanged);
  setInterval(forgetChanged, 4);

  globalThis.gpuEvidenceWitness = {
    beforeAction(expressions) {
      observer.takeRecords();
      fresh = new WeakMap();
      const values = expressions.map((expression) => [expression, evaluate(expression)]);
      unchanged = new Map(values.map(([expression, v]) => [expression, [v, asJson(v)]]));
    },

    freshText: (selector) => freshOf([...document.querySelectorAll(selector)].flatMap(textNodes)),

    freshJson(expression) {
      forgetChanged();
      const value = evaluate(expression) ?? null;
      return unchanged.has(expression) || value === null ? null : asJson(value) ?? null;
    },

    async settle() {
      await Promise.all(devices.map((device) => device.queue.onSubmittedWorkDone()));
      await new Promise((resolve) => setTimeout(resolve, 20));
    },

    state: () => state,
  };
})();
