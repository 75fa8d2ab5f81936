// Puts a video on the virtual clock: it plays at a rate of zero, and is moved on by seeking.

import { onTimePassing } from "./clock.js";
import { after, intercept, later, prototypeOf, unhooked } from "./hooks.js";
import { eventOf, held, orGiveUp } from "./pending.js";

const LONGEST_SHOWING_MS = 250;
/** By video, the rate that the page has asked for. */
const rates = new Map();

const isFile = (media) => media instanceof HTMLVideoElement && !media.srcObject;

function takeOver(video) {
  if (!isFile(video) || rates.has(video)) return;
  rates.set(video, video.playbackRate);
  unhooked(() => video.playbackRate = video.defaultPlaybackRate = 0);
}

function waitForLoad(video) {
  takeOver(video);
  if (!isFile(video) || video.preload === "none") return;
  held(eventOf(video, ["canplaythrough", "error"]), orGiveUp);
}

async function moveOn(video, seconds) {
  if (video.paused || video.readyState < video.HAVE_CURRENT_DATA) return;
  if (!video.seekable.length || !Number.isFinite(video.duration)) {
    // A stream, or a recording of one, is left to play in real time.
    return unhooked(() => video.playbackRate = rates.get(video));
  }
  const time = video.currentTime + seconds;
  const shown = new Promise((resolve) => {
    unhooked(() => video.requestVideoFrameCallback(resolve));
    later(resolve, LONGEST_SHOWING_MS);
  });
  video.currentTime = video.loop ? time % video.duration : time;
  await Promise.all([orGiveUp(eventOf(video, ["seeked"])), shown]);
}

/** Every frame counts as a new picture, even of a video that is slower or has stopped. */
function callBackInFrames() {
  const waiting = new Set();
  intercept(HTMLVideoElement.prototype, "requestVideoFrameCallback", (proceed, video, [call]) => {
    if (!isFile(video)) return proceed();
    const attempt = (now) => {
      if (!waiting.has(id)) return;
      if (video.readyState < video.HAVE_CURRENT_DATA) return requestAnimationFrame(attempt);
      waiting.delete(id);
      const { videoWidth: width, videoHeight: height, currentTime: mediaTime } = video;
      call(now, { width, height, mediaTime, presentationTime: now, expectedDisplayTime: now });
    };
    const id = requestAnimationFrame(attempt);
    waiting.add(id);
    return id;
  });
  intercept(HTMLVideoElement.prototype, "cancelVideoFrameCallback", (proceed, _, [id]) => {
    if (!waiting.delete(id)) proceed();
  });
}

function watchVideos() {
  callBackInFrames();
  const media = HTMLMediaElement.prototype;
  const rate = Object.getOwnPropertyDescriptor(media, "playbackRate");
  intercept(rate, "get", (proceed, video) => rates.get(video) ?? proceed());
  intercept(rate, "set", (proceed, video, [given]) => {
    return rates.has(video) ? rates.set(video, Number(given)) : proceed();
  });
  const src = Object.getOwnPropertyDescriptor(media, "src");
  after(src, "set", (_, video) => waitForLoad(video));
  Object.defineProperties(media, { playbackRate: rate, src });
  addEventListener("loadstart", ({ target }) => waitForLoad(target), { capture: true });
  intercept(media, "play", (proceed, video) => {
    takeOver(video);
    return isFile(video) ? held(proceed(), orGiveUp) : proceed();
  });
  onTimePassing(async (milliseconds) => {
    for (const [video, rate] of rates) {
      if (isFile(video)) await moveOn(video, rate * milliseconds / 1000);
    }
  });
}

if (!settings.timed && prototypeOf("HTMLVideoElement")) watchVideos();
