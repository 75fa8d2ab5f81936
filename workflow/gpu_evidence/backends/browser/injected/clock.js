// A virtual clock. Frames, timers and CSS animations move only when the driver advances it.

import { queuesEmpty } from "./gpu_watch.js";
import { after, commands, later, nextTask, prototypeOf, report } from "./hooks.js";
import { atRest, started } from "./pending.js";

const EPOCH_MS = Date.UTC(2025, 0, 1, 12);
// Reading the clock moves it, slowly at first, so that a page which spins on it gets away.
const [FIRST_READINGS, FIRST_READING_MS, LATER_READING_MS] = [200, 0.005, 1];
// A frame that is out of sight gets no paint from the browser.
const LONGEST_PAINT_MS = 250;
const realFrame = globalThis.requestAnimationFrame?.bind(globalThis);
export const realNow = performance.now.bind(performance);
const throwLater = globalThis.reportError.bind(globalThis);

/** The time of the latest frame or timer, and that of the latest reading. */
let [instant, reading, readings] = [0, 0, 0];
let lastId = 0;
const timers = new Map();
const frameCallbacks = new Map();

function read() {
  reading += readings++ < FIRST_READINGS ? FIRST_READING_MS : LATER_READING_MS;
  return reading;
}

function moveTo(time) {
  instant = Math.max(instant, time);
  [reading, readings] = [Math.max(reading, instant), 0];
}

// The driver leaves a worker alone until it draws, and until then its timers take real time.
let driven = Boolean(globalThis.document);

function askToBeDriven() {
  if (driven || !globalThis.DedicatedWorkerGlobalScope) return;
  driven = true;
  report({ driven });
}

function guarded(callback, ...values) {
  try {
    if (typeof callback === "function") callback.apply(globalThis, values);
    else (0, eval)(String(callback));
  } catch (error) {
    throwLater(error);
  }
}

function schedule(id, timer) {
  // A chain of timers without delay must let time pass.
  timers.set(id, { ...timer, due: instant + Math.max(timer.delay, 1) });
  if (!driven) later(fire, timer.delay, id, timers.get(id));
  return id;
}

function fire(id, timer) {
  if (timers.get(id) !== timer) return;
  timers.delete(id);
  moveTo(timer.due);
  if (timer.repeats) schedule(id, timer);
  guarded(timer.callback, ...timer.values);
}

function replaceTheClock() {
  const timer = (repeats) => (callback, delay, ...values) =>
    schedule(++lastId, { callback, values, repeats, delay: Number(delay) || 0 });
  globalThis.setTimeout = timer(false);
  globalThis.setInterval = timer(true);
  globalThis.clearTimeout = globalThis.clearInterval = (id) => void timers.delete(Number(id));
  if (realFrame) {
    globalThis.requestAnimationFrame = (callback) => {
      askToBeDriven();
      frameCallbacks.set(++lastId, callback);
      return lastId;
    };
    globalThis.cancelAnimationFrame = (id) => void frameCallbacks.delete(id);
  }
  after(prototypeOf("GPU"), "requestAdapter", askToBeDriven);

  const getter = (name, key, get) => Object.defineProperty(prototypeOf(name) ?? {}, key, { get });
  Performance.prototype.now = read;
  getter("Performance", "timeOrigin", () => EPOCH_MS);
  getter("Event", "timeStamp", () => instant);
  getter("AnimationTimeline", "currentTime", () => instant);
  const now = Date.now = () => Math.floor(EPOCH_MS + read());
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (original) => new original(now()).toString(),
    construct: (original, given, subclass) =>
      Reflect.construct(original, given.length ? given : [now()], subclass),
  });
}

if (!settings.timed) replaceTheClock();

/** Runs `draw` as the browser next paints, which also presents canvases and calls observers. */
async function paint(draw = () => {}) {
  await new Promise((resolve) => {
    realFrame(resolve);
    if (self !== globalThis.top || document.hidden) later(resolve, LONGEST_PAINT_MS);
  });
  await draw();
  await nextTask();
}

async function runTimers(until) {
  for (;;) {
    const due = [...timers].filter(([, timer]) => timer.due <= until);
    if (!due.length) return;
    fire(...due.reduce((first, other) => other[1].due < first[1].due ? other : first));
    await nextTask();
  }
}

export async function runFrameCallbacks() {
  for (const [id, callback] of [...frameCallbacks]) {
    if (!frameCallbacks.delete(id)) continue;
    guarded(callback, instant);
    await null;
  }
}

const followers = [];
export const onTimePassing = (follow) => followers.push(follow);

/** Moves the clock and the timers on, up to the start of a frame. */
export async function passTime(milliseconds) {
  const until = instant + milliseconds;
  await runTimers(until);
  // After a spin, the clock is ahead of the frames.
  moveTo(reading > until + milliseconds ? reading : until);
  for (const animation of globalThis.document?.getAnimations() ?? []) {
    if (animation.playState !== "running" || animation.timeline !== document.timeline) continue;
    animation.currentTime += milliseconds * animation.playbackRate;
  }
  for (const follow of followers) await follow(milliseconds);
}

commands.advance = async ([milliseconds]) => {
  await passTime(milliseconds);
  if (frameCallbacks.size) await paint(runFrameCallbacks);
  await queuesEmpty();
};

export async function presented() {
  if (realFrame && driven) await paint();
  await queuesEmpty();
}

let seen = -1;

/** "busy" while it waits for something, then "stirred" once, and "still" from then on. */
commands.rest = async ([patienceMs, repaint]) => {
  const tired = new Promise((resolve) => later(resolve, patienceMs, "busy"));
  if (await Promise.race([atRest(), tired])) return "busy";
  if (seen === started && !repaint) return "still";
  seen = started;
  if (self === globalThis.top) await paint();
  return "stirred";
};
