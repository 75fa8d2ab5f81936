// Keeps a realm's calls and their bytes, and hands them to the driver. `recording/tapes.py` reads them.

import { commands, later, realm, report } from "./hooks.js";

const HAND_OVER_EVERY_MS = 100;
const PIECE_BYTES = 1 << 20;
const PIECE_ENTRIES = 1 << 13;

const references = new WeakMap();
let handles = 0;
/**
 * For each call: its method, its object, its result, the number of its arguments, and those.
 * Devices and queues have no reference, since a replay plays all of them on one.
 */
let entries = [];
const fullEntries = [];
let piece = null, pieceUsed = 0;
const fullPieces = [];
let callsKept = 0, bytesKept = 0, piecesSent = 0, awaited = 0, handingOver = false;
let onceComplete = [];

export const tape = { running: true };

export const referenceTo = (object) => references.get(object);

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

/** `made` is the object that the call returned, if it returned one. */
export function keepCall(method, target, made, values) {
  entries.push(method, references.get(target) ?? null, made ? newReference(made) : null);
  entries.push(values.length);
  for (let n = 0; n < values.length; n++) entries.push(values[n]);
  if (entries.length > PIECE_ENTRIES) {
    fullEntries.push(entries);
    entries = [];
  }
  const { calls } = settings.recording;
  if (++callsKept > calls) giveUp(`the page made more than ${calls.toLocaleString("en")} calls`);
  if (!handingOver) handOverSoon();
}

/** Copies bytes, and gives their place among all that this realm has kept. */
export function keepBytes(bytes) {
  const place = { $bytes: [bytesKept, bytes.length] };
  bytesKept += bytes.length;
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
  for (const calls of [...fullEntries.splice(0), entries]) {
    if (calls.length) send({ calls });
  }
  [entries, pieceUsed] = [[], 0];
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
