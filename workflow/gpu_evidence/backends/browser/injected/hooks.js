// What the other injected modules build on, in every window, frame and worker of an existing page.
// The driver joins the modules into one function, `install`, which has its `settings` in scope.

export const realm = Math.random().toString(36).slice(2);
const debug = console.debug.bind(console);
export const later = setTimeout.bind(globalThis);

const tasks = new MessageChannel();
const post = tasks.port2.postMessage.bind(tasks.port2);
const awaitingTasks = [];
tasks.port1.onmessage = () => awaitingTasks.shift()();

/** Resolves in a new task, without the delay that browsers add to timers. */
export function nextTask() {
  post(0);
  return new Promise((resolve) => awaitingTasks.push(resolve));
}

/** What the driver can call in this realm. */
export const commands = { later, packed };
Object.defineProperty(globalThis, "gpuEvidence", { value: commands });

/** How a capture takes a mapped buffer's bytes. The recorder puts in a way that notes it. */
export const recorder = { capturedRange: (buffer, size, _mark) => buffer.getMappedRange(0, size) };

let bypassed = false;

/** Makes calls of our own, which no hook sees. */
export function unhooked(act) {
  const before = bypassed;
  bypassed = true;
  try {
    return act();
  } finally {
    bypassed = before;
  }
}

/**
 * Puts `around(proceed, target, parameters)` in the way of a method, if this realm has it.
 * Several may stand in the way of one method; the latest is asked first.
 */
export function intercept(owner, method, around) {
  const original = owner?.[method];
  if (!original) return;
  owner[method] = function (...parameters) {
    if (bypassed) return original.apply(this, parameters);
    return around((given = parameters) => original.apply(this, given), this, parameters);
  };
}

/** Shows `look(result, target, parameters)` each call that has returned. */
export function after(owner, method, look) {
  intercept(owner, method, (proceed, target, parameters) => {
    const result = proceed();
    look(result, target, parameters);
    return result;
  });
}

export const prototypeOf = (name) => globalThis[name]?.prototype;

// The console outlives a realm and crosses origins. But the driver does not hear that of a shared
// or a service worker, so those speak through the windows.
const relay = new BroadcastChannel(settings.marker);
const unheard = globalThis.SharedWorkerGlobalScope ?? globalThis.ServiceWorkerGlobalScope;
if (globalThis.document) relay.onmessage = ({ data }) => debug(data);

export function report(news) {
  const line = settings.marker + JSON.stringify({ realm, ...news });
  if (unheard) relay.postMessage(line);
  else debug(line);
}

export const reportError = (kind, message) =>
  report({ error: { kind, message: String(message).toWellFormed().slice(0, 4000) } });

/** A typed array, a view or a buffer as something that reaches Python bit for bit. */
export async function packed(data) {
  const reader = new FileReader();
  const bytes = ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
  // A copy, since a Blob takes no shared memory.
  reader.readAsDataURL(new Blob([bytes.slice()]));
  await new Promise((resolve) => reader.onloadend = resolve);
  return { type: data[Symbol.toStringTag], base64: reader.result.split(",")[1] ?? "" };
}

function printed(value) {
  try {
    return value?.constructor?.name === "Object" ? JSON.stringify(value) : String(value);
  } catch {
    return typeof value;
  }
}

const complain = (values) => reportError("ConsoleError", values.map(printed).join(" "));
after(console, "error", (_, __, values) => complain(values));
after(console, "assert", (_, __, [holds, ...values]) => {
  if (!holds) complain(["Assertion failed:", ...values]);
});
if (unheard) {
  addEventListener("error", ({ message }) => reportError("UncaughtError", message));
  addEventListener("unhandledrejection", ({ reason }) => reportError("UncaughtError", reason));
}
