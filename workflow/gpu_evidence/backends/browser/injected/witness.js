// Runs in the top window, before an existing page's own scripts. It notes which text and values
// are newer than the driver's last action, and makes the driver's calls.

(() => {
  const { markup, selectors } = settings;
  const { later } = gpuEvidence;
  let hidden = false;
  document.addEventListener("visibilitychange", () => hidden ||= document.hidden);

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

  function wholeText(selector, root = document) {
    return [...root.querySelectorAll(selector)].flatMap(texts).join("").trim();
  }

  function isJsonDocument(text) {
    try {
      return typeof JSON.parse(text) === "object";
    } catch {
      return false;
    }
  }

  // A line is old for as long as the element keeps showing it, however often the page draws it
  // again. That covers logs that grow at either end, or drop their oldest lines.
  class Watch {
    constructor(selector, root) {
      Object.assign(this, { selector, old: linesOf(selector, root), seen: false });
      this.oldText = wholeText(selector, root);
    }

    /** The new lines. JSON comes whole, although it shares lines with the JSON before it. */
    newText() {
      const [lines, text] = [this.look(), wholeText(this.selector)];
      if (text !== this.oldText && isJsonDocument(text)) return text;
      return lines.map(([whole]) => whole).join("\n");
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
      if (document.readyState !== "loading") {
        this.old = kept;
        if (this.oldText && wholeText(this.selector) !== this.oldText) this.oldText = "";
      }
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
      return (0, eval)(expression);
    } catch (error) {
      lastException = String(error);
    }
  }

  // Python reads NaN and Infinity in JSON, where JSON.stringify would write null.
  const NOT_FINITE = "gpu-evidence number ";
  const asJson = (value, replace = (item) => ArrayBuffer.isView(item) ? Array.from(item) : item) =>
    JSON.stringify(value, (_, item) => {
      if (typeof item === "number" && !Number.isFinite(item)) return NOT_FINITE + item;
      return typeof item === "bigint" ? String(item) : replace(item);
    })?.replaceAll(new RegExp(`"${NOT_FINITE}(.*?)"`, "g"), "$1");

  // What each expression was at the last action, for as long as it has not changed.
  let unchanged = new Map();
  // The expressions that gave a promise, each with the state of its latest one.
  const promised = new Map();
  const PENDING = Symbol("pending");
  const SETTLES_WITHIN_MS = 100;

  /** An expression's value. A promise is not asked for again until its value has been taken. */
  function current(expression) {
    if (!promised.has(expression)) {
      const value = evaluate(expression);
      if (value !== undefined && !(value instanceof Promise)) lastException = "";
      if (!(value instanceof Promise)) return value;
      const state = { value: PENDING };
      state.settled = value.then((result) => state.value = result, (error) => {
        [state.value, state.thrown] = [undefined, String(error)];
      });
      promised.set(expression, state);
    }
    const { value, thrown } = promised.get(expression);
    if (value !== PENDING) promised.delete(expression);
    if (value !== PENDING) lastException = thrown ?? "";
    return value;
  }

  function forgetIfChanged(expression, now) {
    const before = unchanged.get(expression);
    if (!before) return;
    if (!Object.is(now, before.value) || asJson(now) !== before.json) unchanged.delete(expression);
  }

  function follow() {
    for (const watch of [...sinceLoad.values(), ...sinceAction.values()]) watch.look();
    for (const [expression, { awaited }] of unchanged) {
      if (!awaited) forgetIfChanged(expression, evaluate(expression));
    }
  }

  let outcome = null;

  async function outcomeOf(name, result) {
    const value = await result;
    const isBytes = (item) => ArrayBuffer.isView(item) || /ArrayBuffer$/.test(typeOf(item));
    const typeOf = (item) => item?.[Symbol.toStringTag];
    if (isBytes(value)) return { arrays: [await gpuEvidence.packed(value)] };
    const arrays = [];
    const setAside = (item) =>
      isBytes(item) ? { $capture: `${name}.${arrays.push(gpuEvidence.packed(item)) - 1}` } : item;
    return { json: asJson(value, setAside) ?? "null", arrays: await Promise.all(arrays) };
  }

  // A handler often clears its output and writes it again before the driver looks.
  const changes = { subtree: true, childList: true, characterData: true };
  new MutationObserver(follow).observe(document, changes);
  for (const type of ["click", "change", "input", "keydown", "pointerup"]) {
    addEventListener(type, follow);
  }

  globalThis.gpuEvidenceWitness = {
    async beforeAction(expressions) {
      const before = new Map();
      promised.clear();
      for (const expression of expressions) {
        let value = current(expression);
        const awaited = value === PENDING;
        if (awaited) {
          const timeout = new Promise((resolve) => later(resolve, SETTLES_WITHIN_MS));
          await Promise.race([promised.get(expression).settled, timeout]);
          value = current(expression);
        }
        before.set(expression, { value, json: asJson(value), awaited });
      }
      promised.clear();
      unchanged = before;
      sinceAction = watches(selectors.steps, document);
    },

    /** False while the page has yet to define what is called. */
    async startCall([name, expression]) {
      const fail = (error) => outcome = { thrown: String(error) };
      [outcome, lastException] = [null, ""];
      try {
        // Only what is thrown at once wins the race.
        const started = (0, eval)(`(async () => (${expression.replace(/;\s*$/, "")}\n))()`);
        await Promise.race([started, null]);
        outcomeOf(name, started).then((value) => outcome = value, fail);
      } catch (error) {
        const reachedThePage = /https?:/.test(error?.stack);
        if (reachedThePage || !(error instanceof ReferenceError || error instanceof TypeError)) {
          fail(error);
        } else lastException = String(error);
      }
      return !lastException;
    },

    callOutcome: () => outcome,
    newText: (selector) => sinceAction.get(selector).newText(),
    newLines: (selector) => sinceAction.get(selector).look(),
    linesSinceLoad: (selector) => sinceLoad.get(selector).look(),
    neverSeen: () => [...sinceLoad.values()].filter(({ seen }) => !seen).map((w) => w.selector),

    freshJson(expression) {
      follow();
      const value = current(expression);
      if (value === PENDING) return null;
      forgetIfChanged(expression, value);
      return unchanged.has(expression) || value == null ? null : asJson(value) ?? null;
    },

    state: () => ({ hidden, lastException }),
  };
})();
