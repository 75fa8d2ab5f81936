// Seeds a realm's random numbers. Each frame and worker has a stream of its own.

import { intercept, prototypeOf } from "./hooks.js";
import { lineage } from "./workers.js";

let state = 0;
for (const character of lineage) state = Math.imul(state ^ character.codePointAt(0), 0x01000193);
const words = Uint32Array.of(state, 0x9e3779b9, 0x243f6a88, 1);

/** Chris Doty-Humphrey's SFC32. */
function nextWord() {
  const [a, b, c] = [words[0], words[1], words[2]];
  const word = (a + b + words[3]++) >>> 0;
  words[0] = b ^ (b >>> 9);
  words[1] = c + (c << 3);
  words[2] = ((c << 21) | (c >>> 11)) + word;
  return word;
}
for (let round = 0; round < 16; round++) nextWord();

Math.random = () => ((nextWord() >>> 5) * 2 ** 26 + (nextWord() >>> 6)) / 2 ** 53;

intercept(prototypeOf("Crypto"), "getRandomValues", (proceed) => {
  const array = proceed();
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let index = 0; index < bytes.length; index++) bytes[index] = nextWord();
  return array;
});

intercept(prototypeOf("Crypto"), "randomUUID", () => {
  const digit = (kind) => (kind === "x" ? nextWord() % 16 : 8 + nextWord() % 4).toString(16);
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, digit);
});
