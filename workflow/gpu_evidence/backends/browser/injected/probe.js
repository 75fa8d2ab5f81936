// Gives a timed call the inputs of an earlier call, to see whether its repeats do equal work.
// Buffers are matched by the order in which a call binds them, since each call may make its own.

import { after, commands, intercept, prototypeOf, unhooked } from "./hooks.js";

const devicesOfBuffers = new WeakMap();
const buffersOfGroups = new WeakMap();
/** By name: copies of a call's storage buffers, each as that call first found it. */
const keptInputs = new Map();
/** The call that is being watched. */
let probed = null;

function copyWhole(device, from, to) {
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(from, 0, to, 0, from.size - from.size % 4);
  device.queue.submit([encoder.finish()]);
}

function keepOrRestore(buffer) {
  const { copies, keeps, met } = probed;
  const [device, { size, label }] = [devicesOfBuffers.get(buffer), buffer];
  if (keeps) {
    const usage = GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    copies.push(device.createBuffer({ size, label, usage }));
    copyWhole(device, buffer, copies.at(-1));
  } else {
    const copy = copies[met.size];
    // Once this call takes another course, the kept buffers no longer stand for its own.
    probed.matches &&= copy?.size === size && copy.label === label;
    if (probed.matches) copyWhole(device, copy, buffer);
  }
  met.add(buffer);
}

function watchInputs() {
  intercept(GPUDevice.prototype, "createBuffer", (proceed, device, [descriptor]) => {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    if (!(descriptor.usage & STORAGE)) return proceed();
    const usage = { value: descriptor.usage | COPY_SRC | COPY_DST };
    const buffer = proceed([Object.create(descriptor, { usage })]);
    devicesOfBuffers.set(buffer, device);
    // A pool may sort its buffers by their usage.
    return Object.defineProperty(buffer, "usage", { value: descriptor.usage });
  });
  after(GPUDevice.prototype, "createBindGroup", (group, _, [{ entries }]) => {
    const resources = [...entries].map(({ resource }) => resource.buffer ?? resource);
    buffersOfGroups.set(group, resources.filter((resource) => devicesOfBuffers.has(resource)));
  });
  for (const pass of ["GPUComputePassEncoder", "GPURenderPassEncoder"]) {
    after(prototypeOf(pass), "setBindGroup", (_, __, [, group]) => {
      probed?.bound.push(...buffersOfGroups.get(group) ?? []);
    });
  }
  intercept(GPUQueue.prototype, "submit", (proceed) => {
    for (const buffer of probed?.bound.splice(0) ?? []) {
      if (!probed.met.has(buffer)) unhooked(() => keepOrRestore(buffer));
    }
    return proceed();
  });
}

if (settings.probe && prototypeOf("GPUDevice")) watchInputs();

/** The next call's inputs are kept under this name, or replaced if some already are. */
commands.startProbe = ([name]) => {
  const keeps = !keptInputs.has(name);
  if (keeps) keptInputs.set(name, []);
  probed = { copies: keptInputs.get(name), keeps, matches: true, bound: [], met: new Set() };
};

commands.endProbe = () => {
  probed = null;
};
