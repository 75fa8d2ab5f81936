// What a view.js is handed: controls, figures and the player. One action runs at a time.

import { blockArray, difference } from "../player/arrays.js";
import { NoWebGpu } from "../player/device.js";
import * as figures from "./figures.js";
import { Player } from "../player/player.js";

const { byId, element } = figures;

export class Page {
  connected = false;
  difference = difference;
  #controls = [];
  #canvases = new Map();
  #readyActions = [];
  #animations = [];
  #followers = [];
  #watched = new WeakSet();
  #queue = Promise.resolve();
  #waiting = 0;
  #failed = false;
  #measuring = false;
  #reconnect;
  #textsShown = new Map();
  #hasSaid = false;

  constructor(program, data) {
    this.player = new Player(program, data, (name, size) => this.#canvas(name, size));
    document.addEventListener("visibilitychange", () => document.hidden && this.#stopAnimations());
    const options = { needsDevice: false, parent: byId("run") };
    this.#reconnect = this.button("Reconnect", () => this.connect(), options);
  }

  get canvasFormat() {
    return this.player.calls.canvasFormat;
  }

  async connect(options) {
    await this.#open(options);
    for (const action of this.#readyActions) await action();
  }

  /** Resolves to the reason that the browser gives for the loss. */
  release() {
    const gpu = this.connected ? this.player.device.gpu : null;
    this.#disconnected("The device was released.");
    gpu?.destroy();
    return gpu?.lost.then(({ reason }) => reason);
  }

  /** Lends a new device to `action`, with all controls off. `connect` then restores the view. */
  async withOwnDevice(action) {
    this.#measuring = true;
    try {
      await this.#open();
      return await action(this.player);
    } finally {
      this.#measuring = false;
    }
  }

  ready(action) {
    this.#readyActions.push(action);
    if (this.connected) this.enqueue(action);
  }

  async play(name) {
    const { program } = this.player;
    const steps = program.actions[name] ??
      program.cases.find((planned) => planned.name === name)?.steps;
    if (!steps) throw new Error(`The plan has no case or action "${name}".`);
    const { arrays, events, errors: [error] } = await this.player.play(name, steps);
    this.#watchDevice();
    if (error) throw new Error(`${error.place} ${error.kind}: ${error.message}`);
    return { reads: Object.fromEntries(arrays), events };
  }

  write(label, data, offset = 0) {
    this.player.device.gpu.queue.writeBuffer(this.player.calls.get(label), offset, data);
  }

  asset(name) {
    return blockArray(this.player.data, this.player.program.assets[name]);
  }

  /** A press is ignored while the last one is still being served. */
  button(label, action, { parent = byId("controls"), ...options } = {}) {
    const button = element("button", {}, label);
    button.onclick = () => {
      if (button.ariaBusy) return;
      button.ariaBusy = "true";
      const own = parent === byId("controls") ? () => this.#acknowledged(label, action) : action;
      this.enqueue(own).then(() => button.ariaBusy = null);
    };
    return this.#register(parent, button, button, options);
  }

  slider(label, { min, max, step = 1, value = min }, action, options) {
    const input = element("input", { type: "range", min, max, step, value });
    const output = element("output", { value });
    // Not a listener: playback moves the slider from code, which fires no event.
    this.#followers.push(() => output.value = input.value);
    return this.#field(label, input, () => action(input.valueAsNumber), options, output);
  }

  select(label, choices, action, options) {
    const input = element("select", {}, ...choices.map((choice) => element("option", {}, choice)));
    return this.#field(label, input, () => action(input.value), options);
  }

  checkbox(label, action, options) {
    const input = element("input", { type: "checkbox" });
    return this.#field(label, input, () => action?.(input.checked), options);
  }

  picture = (caption) => figures.picture(this.#figures(), caption);
  plot = (caption) => figures.plot(this.#figures(), caption);
  table = (caption) => figures.table(this.#figures(), caption);
  text = (caption) => {
    const figure = figures.text(this.#figures(), caption);
    const show = (value) => {
      figure.show(value);
      this.#textsShown.set(caption, value);
    };
    return { ...figure, show };
  };

  /** The latest line also stands under the controls. */
  log(line) {
    this.#say(line);
    byId("log").append(`${line}\n`);
    byId("log").scrollTop = byId("log").scrollHeight;
  }

  status(line) {
    byId("status").textContent = line;
  }

  animation(draw, onStop) {
    let [frame, run] = [0, null];
    const request = (own) => {
      frame = requestAnimationFrame(async (time) => {
        await this.enqueue(() => run === own && draw(time), { quietly: true });
        if (run === own) request(own);
      });
    };
    const animation = {
      get running() {
        return Boolean(run);
      },
      start: () => {
        if (run) return;
        request(run = {});
        this.#say("Running…");
      },
      stop: () => {
        if (!run) return;
        run = null;
        cancelAnimationFrame(frame);
        this.#say("Paused.");
        onStop?.();
      },
    };
    this.#animations.push(animation);
    return animation;
  }

  /** `body[data-state]` tells a driver or a test when all that it asked for is done. */
  enqueue(action, { quietly = false } = {}) {
    if (!quietly) this.#waiting++;
    this.#refresh();
    return this.#queue = this.#queue.then(async () => {
      try {
        if (this.#failed && this.connected) this.#announce();
        await action();
      } catch (error) {
        byId("help").hidden = !(error instanceof NoWebGpu);
        this.#fail(error.message);
      }
      if (!quietly) this.#waiting--;
      this.#refresh();
    });
  }

  async #open(options) {
    this.release();
    await this.player.connect(options);
    this.connected = true;
    this.#watchDevice();
    byId("help").hidden = true;
    byId("log").append(`${this.#announce()}\n`);
    byId("said").textContent = "";
    this.#refresh();
  }

  #announce() {
    const { name, software } = this.player.device.identity;
    const kind = software ? " (software: its times say nothing about a GPU)" : "";
    const line = `Adapter: ${name}${kind}. Canvas format: ${this.canvasFormat}.`;
    this.#failed = false;
    this.status(line);
    return line;
  }

  #watchDevice() {
    const { device } = this.player;
    if (this.#watched.has(device)) return;
    this.#watched.add(device);
    device.gpu.lost.then(({ reason, message }) => {
      // A late notice from an old device says nothing about the new one, and a measurement
      // saves a loss in its record.
      if (reason === "destroyed" || device !== this.player.device || this.#measuring) return;
      this.#disconnected("");
      this.#fail(`The device was lost: ${message.replace(/\.?$/, ".")} Press Reconnect to go on.`);
      this.#refresh();
    });
  }

  #disconnected(line) {
    if (this.connected) this.status(line);
    this.connected = false;
    this.#stopAnimations();
  }

  #fail(message) {
    this.#failed = true;
    this.#stopAnimations();
    this.status(message);
    this.log(message);
  }

  #stopAnimations() {
    this.#animations.forEach((animation) => animation.stop());
  }

  #refresh() {
    document.body.dataset.state = this.#waiting ? "busy" : this.#failed ? "failed" : "idle";
    this.#followers.forEach((follow) => follow());
    for (const { control, needsDevice = true, enabledIf = () => true } of this.#controls) {
      control.disabled = this.#measuring || (needsDevice && !this.connected) || !enabledIf();
    }
    if (this.#reconnect) this.#reconnect.hidden = this.connected || this.#waiting > 0;
  }

  /** An action that draws the same again would seem to have done nothing. */
  async #acknowledged(label, action) {
    const [before, start] = [byId("said").textContent, performance.now()];
    this.#say(`${label}…`);
    await this.#withResultSaid(action);
    const time = `${(performance.now() - start).toFixed(1)} ms`;
    if (!this.#hasSaid) this.#say(`${label}: done in ${time}.`);
    else if (byId("said").textContent === before) this.#say(`${before} (Once more, in ${time}.)`);
  }

  /** On a phone the figures lie far below, so their texts are repeated under the controls. */
  async #withResultSaid(action) {
    this.#hasSaid = false;
    this.#textsShown.clear();
    await action();
    const texts = [...this.#textsShown].map(([caption, value]) => `${caption}: ${value}`);
    if (texts.length && !this.#hasSaid) this.#say(texts.join(" · "));
  }

  #say(line) {
    byId("said").textContent = line;
    this.#hasSaid = true;
  }

  #figures() {
    byId("view").hidden = false;
    return byId("figures");
  }

  #field(label, input, action, options, ...after) {
    let queued = false;
    input.id = `control-${this.#controls.length}`;
    input.addEventListener("input", () => {
      if (queued) return;
      queued = true;
      this.enqueue(() => {
        queued = false;
        return this.#withResultSaid(action);
      });
    });
    const name = element("label", { htmlFor: input.id }, label);
    const field = element("span", { className: "control" }, name, input, ...after);
    return this.#register(byId("controls"), field, input, options);
  }

  #register(parent, shown, control, options) {
    parent.append(shown);
    parent.closest("section").hidden = false;
    this.#controls.push({ control, ...options });
    this.#refresh();
    return control;
  }

  #canvas(name, [width, height]) {
    if (!this.#canvases.has(name)) {
      const canvas = element("canvas", { width, height });
      Object.assign(canvas.dataset, { label: name, number: this.#canvases.size });
      this.#canvases.set(name, canvas);
      figures.addFigure(this.#figures(), name.replace(/#.*/, ""), canvas);
    }
    return this.#canvases.get(name);
  }
}
