// Reports the adapters that a realm gets, the work that it submits and the errors that it may hide.

import { identify } from "../../../page/player/identity.js";
import {
  after,
  commands,
  intercept,
  later,
  prototypeOf,
  report,
  reportError,
  unhooked,
} from "./hooks.js";

const LOOK_EVERY_MS = 50;
const [Device, Encoder] = [prototypeOf("GPUDevice"), prototypeOf("GPUCommandEncoder")];
const { pushErrorScope, popErrorScope } = Device ?? {};

/** Each live device, with its open error scopes. */
const scopesOf = new Map();
const deadQueues = new WeakSet();
const workDone = (device) => unhooked(() => device.queue.onSubmittedWorkDone());
const noteError = (error) => reportError(error.constructor.name, error.message);

function observe(owner, method, onResult) {
  intercept(owner, method, (proceed, target) => {
    const promise = proceed();
    promise.then((result) => onResult?.(result, target), noteError);
    // A promise of its own, so that a rejection which the page ignores is still reported.
    return promise.then();
  });
}

observe(prototypeOf("GPUAdapter"), "requestDevice", (device, adapter) => {
  report({ adapter: identify(adapter) });
  scopesOf.set(device, []);
  // The top window outlasts the steps, so one that times itself can be left in peace.
  if (!(settings.timed && self === globalThis.top)) keepFlushing(device);
  device.addEventListener("uncapturederror", ({ error }) => noteError(error));
  device.lost.then((loss) => loss.reason === "destroyed" || noteError(loss));
});
observe(Device, "createComputePipelineAsync");
observe(Device, "createRenderPipelineAsync");

/** An idle device keeps its errors back, and a realm may end before the driver asks for them. */
function keepFlushing(device) {
  if (!scopesOf.has(device)) return;
  workDone(device).then(
    () => later(keepFlushing, LOOK_EVERY_MS, device),
    () => {},
  );
}

/** Pops a scope, and gives the first error that it has ever caught. */
function pop(device, scope) {
  const [earlier, popped] = [scope?.caught, popErrorScope.call(device)];
  popped.then((error) => error && noteError(error), () => {});
  return earlier ? earlier.then((error) => error ?? popped) : popped.then();
}

/** A scope that the page never pops would keep its error for good. */
function lookIntoScopes(device) {
  const scopes = scopesOf.get(device) ?? [];
  for (const scope of scopes.toReversed()) scope.caught = pop(device, scope).catch(() => null);
  for (const { filter } of scopes) pushErrorScope.call(device, filter);
  return Promise.all(scopes.map(({ caught }) => caught));
}

after(Device, "pushErrorScope", (_, device, [filter]) => {
  if (!deadQueues.has(device.queue)) scopesOf.get(device)?.push({ filter });
  lookSoon();
});
intercept(Device, "popErrorScope", (_, device) => {
  if (deadQueues.has(device.queue)) return Promise.resolve(null);
  return pop(device, scopesOf.get(device)?.pop());
});

// Chrome drops the errors that are on their way when a device is destroyed. So the device lives
// until they have come, and meanwhile acts destroyed: it raises no errors, runs and maps nothing.
intercept(Device, "destroy", (proceed, device) => {
  if (deadQueues.has(device.queue)) return;
  deadQueues.add(device.queue);
  lookIntoScopes(device);
  scopesOf.set(device, []);
  pushErrorScope.call(device, "validation");
  device.queue.onSubmittedWorkDone().catch(() => {}).then(() =>
    later(() => {
      scopesOf.delete(device);
      proceed();
    })
  );
});

const queueOf = new WeakMap();
after(Device, "createBuffer", (buffer, device) => queueOf.set(buffer, device.queue));
intercept(prototypeOf("GPUBuffer"), "mapAsync", (proceed, buffer) =>
  proceed().then(() => {
    if (!deadQueues.has(queueOf.get(buffer))) return;
    buffer.unmap();
    throw new DOMException("The device was destroyed before the buffer was mapped.", "AbortError");
  }));

const work = { submissions: 0, computePasses: 0, renderPasses: 0 };
/** What an encoder, and then its command buffer, holds. An empty one is not in here. */
const contents = new WeakMap();

function contentsOf(encoder) {
  if (!contents.has(encoder)) contents.set(encoder, { computePasses: 0, renderPasses: 0 });
  return contents.get(encoder);
}

after(Encoder, "beginComputePass", (_, encoder) => contentsOf(encoder).computePasses++);
after(Encoder, "beginRenderPass", (_, encoder) => contentsOf(encoder).renderPasses++);
for (const method of Object.keys(Encoder ?? {}).filter((name) => /^(copy|clear)/.test(name))) {
  after(Encoder, method, (_, encoder) => contentsOf(encoder));
}
after(Encoder, "finish", (buffer, encoder) => contents.set(buffer, contents.get(encoder)));

intercept(prototypeOf("GPUQueue"), "submit", (proceed, queue, [given]) => {
  const buffers = [...given];
  if (!deadQueues.has(queue)) proceed([buffers]);
  const held = buffers.map((buffer) => contents.get(buffer)).filter(Boolean);
  if (!held.length) return;
  if (deadQueues.has(queue)) {
    return reportError("DeviceDestroyed", "the page submitted work to a device that it destroyed");
  }
  for (const { computePasses, renderPasses } of held) {
    work.computePasses += computePasses;
    work.renderPasses += renderPasses;
  }
  // Only the first is reported at once: a line for each would slow a page that times itself.
  if (++work.submissions === 1) report({ work });
  lookSoon();
});

let looking = false;

function lookSoon() {
  if (looking) return;
  looking = true;
  later(() => {
    looking = false;
    report({ work });
    for (const [device, scopes] of scopesOf) {
      lookIntoScopes(device);
      if (scopes.length) lookSoon();
    }
  }, LOOK_EVERY_MS);
}

// Libraries make a WebGL context just to ask what it can do, so only drawing counts.
let drewWithWebGl = false;

function noteWebGl() {
  if (!drewWithWebGl) reportError("WebGL", "the page drew with WebGL, not with WebGPU");
  drewWithWebGl = true;
}

for (const context of ["WebGLRenderingContext", "WebGL2RenderingContext"].map(prototypeOf)) {
  const draws = Object.keys(context ?? {}).filter((name) => /^draw(Arrays|.*Elements)/.test(name));
  for (const method of draws) after(context, method, noteWebGl);
}

export const queuesEmpty = () => Promise.allSettled([...scopesOf.keys()].map(workDone));

/** Waits until the submitted work is done and its errors are reported. */
commands.settle = async () => {
  await Promise.allSettled([...[...scopesOf.keys()].map(lookIntoScopes), queuesEmpty()]);
  if (work.submissions) report({ work });
};

/** Runs the driver's own calls, whose work is not the page's and whose errors are thrown. */
export async function asTheDriver(device, encode) {
  pushErrorScope.call(device, "validation");
  const encoder = device.createCommandEncoder();
  const result = encode(encoder);
  contents.delete(encoder);
  device.queue.submit([encoder.finish()]);
  const error = await popErrorScope.call(device);
  if (error) throw new Error(error.message);
  return result;
}
