// Opens a device for a program, and turns WebGPU's silent errors into thrown ones.

import { identify } from "./identity.js";

const SCOPES = ["validation", "out-of-memory", "internal"];
const TIMESTAMPS = "timestamp-query";

export class GpuFailure extends Error {
  constructor(kind, message, place = "") {
    super(message);
    this.name = kind;
    this.place = place;
  }
}

export class NoWebGpu extends Error {}

export class Device {
  static async open(cases, { simulateNoAdapter = false } = {}) {
    if (!navigator.gpu) {
      throw new NoWebGpu(
        isSecureContext
          ? "This browser has no WebGPU, or has it turned off."
          : "WebGPU needs a page served over HTTPS or from localhost.",
      );
    }
    if (simulateNoAdapter) throw new Error("WebGPU offers no adapter (simulated).");
    const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
    if (!adapter) throw new NoWebGpu("WebGPU offers no adapter: the GPU or its driver is blocked.");
    const features = new Set(adapter.features.has(TIMESTAMPS) ? [TIMESTAMPS] : []);
    const limits = {};
    for (const possible of cases.filter((needs) => !lacking(adapter, needs).length)) {
      possible.features.forEach((feature) => features.add(feature));
      for (const [name, value] of Object.entries(possible.limits)) {
        limits[name] = Math.max(limits[name] ?? 0, value);
      }
    }
    const gpu = await adapter.requestDevice({ requiredFeatures: features, requiredLimits: limits });
    return new Device(adapter, gpu, [...features].sort(), limits);
  }

  #failure = null;

  constructor(adapter, gpu, features, limits) {
    Object.assign(this, { adapter, gpu, features, limits });
    this.timestamps = features.includes(TIMESTAMPS);
    gpu.lost.then(({ reason, message }) => {
      this.#failure = new GpuFailure("GPUDeviceLost", `${reason}: ${message}`);
    });
    gpu.onuncapturederror = ({ error }) => this.#failure ??= failure(error);
    SCOPES.forEach((scope) => gpu.pushErrorScope(scope));
  }

  get identity() {
    return identify(this.adapter);
  }

  /** Empty unless a case uses subgroups. A browser tells only the range that it chooses from. */
  get subgroupSize() {
    const { subgroupMinSize: least, subgroupMaxSize: most } = this.adapter.info;
    if (!this.features.includes("subgroups")) return "";
    return least === most ? `${least}` : `between ${least} and ${most}`;
  }

  lacks(needs) {
    return lacking(this.adapter, needs);
  }

  /** Throws the first error since the last call. A lost device reports none, so that counts too. */
  async raiseErrors() {
    const popped = SCOPES.map(() => this.gpu.popErrorScope());
    SCOPES.forEach((scope) => this.gpu.pushErrorScope(scope));
    const error = (await Promise.all(popped)).find(Boolean);
    if (this.#failure) throw this.#failure;
    if (error) throw failure(error);
  }
}

function failure(error) {
  return new GpuFailure(error.constructor.name, error.message);
}

function lacking(adapter, { features, limits }) {
  return [
    ...features.filter((name) => !adapter.features.has(name)).map((name) => `feature ${name}`),
    ...Object.entries(limits).filter(([name, value]) => !(adapter.limits[name] >= value))
      .map(([name, value]) => `${name} ${value} (has ${adapter.limits[name]})`),
  ];
}
