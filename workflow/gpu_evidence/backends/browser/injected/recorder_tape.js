// Keeps a realm's calls and their bytes, and hands them to the driver. `recording/tapes.py` reads them.

import { commands, later, realm, report } from "./hooks.js";

const HAND_OVER_EVERY_MS = 100;
const PIECE_BYTES = 1 << 20;
const PIECE_ENTRIES = 1 << 15;

const newEntries = () => new Array(PIECE_ENTRIES + 16);
const references = new WeakMap();
let handles = 0;
/**
 * For each call: its method, its object, its result, the number of its arguments, and those.
 * Devices and queues have no reference, since a replay plays all of them on one.
 */
let entries = newEntries(), entriesUsed = 0;
let lastTarget = null, lastReference = null;
const fullEntries = [];
let piece = null, pieceUsed = 0;
const fullPieces = [];
/** Where each run of bytes ends, among all that this realm has kept. */
let ends = [], endsSent = 0;
let callsKept = 0, bytesKept = 0, piecesSent = 0, awaited = 0, handingOver = false;
let onceComplete = [];

export const tape = { running: true };

export const isKnown = (object) => references.has(object);

export function referenceTo(value) {
  const reference = references.get(value);
  if (!reference && value?.[Symbol.toStringTag]?.startsWith("GPU")) {
    giveUp("the page uses one frame's WebGPU objects in another");
  }
  return reference;
}

function newReference(object) {
  const reference = { $object: ++handles };
  references.set(object, reference);
  return reference;
}

function send(news) {
  piecesSent++;
  report({ tape: news });
}

/** Ends the recording, which can then not be replayed. */
export function giveUp(obstacle) {
  if (tape.running) send({ obstacle });
  tape.running = false;
}

/** To be followed by `count` of `keepValue`. `made` is the object that the call returned, if any. */
export function beginCall(method, target, made, count) {
  if (entriesUsed > PIECE_ENTRIES) {
    fullEntries.push(takeEntries());
    const { calls } = settings.recording;
    if (callsKept > calls) giveUp(`the page made more than ${calls.toLocaleString("en")} calls`);
  }
  if (target !== lastTarget) {
    lastTarget = target;
    lastReference = references.get(target) ?? null;
  }
  entries[entriesUsed++] = method;
  entries[entriesUsed++] = lastReference;
  entries[entriesUsed++] = made ? newReference(made) : null;
  entries[entriesUsed++] = count;
  callsKept++;
  if (!handingOver) handOverSoon();
}

export function keepValue(value) {
  entries[entriesUsed++] = value;
}

export function keepCall(method, target, made, values) {
  beginCall(method, target, made, values.length);
  for (const value of values) keepValue(value);
}

function takeEntries() {
  const taken = entries;
  taken.length = entriesUsed;
  [entries, entriesUsed] = [newEntries(), 0];
  return taken;
}

/** Copies bytes, and gives their number. It is no object, which would burden the collector. */
export function keepBytes(bytes) {
  const place = ends.push(bytesKept += bytes.length) + endsSent - 1;
  if (bytesKept > settings.recording.bytes) {
    giveUp(`the page sent more than ${settings.recording.bytes >> 20} MiB to the GPU`);
    return place;
  }
  for (let rest = bytes; rest.length;) {
    piece ??= new Uint8Array(PIECE_BYTES);
    const room = PIECE_BYTES - pieceUsed;
    if (rest.length < room) {
      piece.set(rest, pieceUsed);
      pieceUsed += rest.length;
      break;
    }
    piece.set(rest.subarray(0, room), pieceUsed);
    fullPieces.push(piece);
    [piece, pieceUsed, rest] = [null, 0, rest.subarray(room)];
  }
  return place;
}

/** The tape is not complete until this has settled. */
export function waitFor(promise) {
  awaited++;
  promise.finally(() => {
    if (--awaited) return;
    for (const resolve of onceComplete) resolve();
    onceComplete = [];
  });
}

function handOver() {
  if (!tape.running) return;
  const pieces = [...fullPieces.splice(0), ...(pieceUsed ? [piece.subarray(0, pieceUsed)] : [])];
  for (const bytes of pieces) send({ data: asBase64(bytes) });
  if (ends.length) send({ ends });
  endsSent += ends.length;
  for (const calls of [...fullEntries.splice(0), takeEntries()]) {
    if (calls.length) send({ calls });
  }
  [ends, pieceUsed] = [[], 0];
}

const asBase64 = (bytes) =>
  bytes.toBase64?.() ?? btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** A worker ends without warning. A window is told, so its frames are spared this work. */
function handOverSoon() {
  handingOver = true;
  if (globalThis.document) return addEventListener("pagehide", handOver);
  later(() => {
    handingOver = false;
    handOver();
  }, HAND_OVER_EVERY_MS);
}

commands.handOver = async () => {
  if (awaited) await new Promise((resolve) => onceComplete.push(resolve));
  handOver();
  return [realm, piecesSent];
};
