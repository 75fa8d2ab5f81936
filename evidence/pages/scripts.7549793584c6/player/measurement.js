// Plays every case of the program on a new device, and makes the record.

import { packRecord } from "./arrays.js";

/** `onCase(name, index)` may throw to stop the run. */
export async function measure(player, onCase) {
  const { program } = player;
  let hidden = document.hidden;
  document.addEventListener("visibilitychange", () => hidden = true, { once: true });

  const [cases, results, arrays] = [[], [], new Map()];
  for (const [index, planned] of program.cases.entries()) {
    const { name, control, optional, infinities, apart_from } = planned;
    onCase(name, index);
    await globalThis.driverCase?.(name);
    player.calls.release(planned.renews);
    const unsupported = player.device.lacks(planned);
    const result = await player.play(name, unsupported.length ? [] : planned.steps);
    player.calls.release(planned.release);
    const { errors, events, timed } = result;
    // Otherwise work that nothing reads back could hang unseen, or run in another job's turn.
    await player.device.gpu.queue.onSubmittedWorkDone().catch((error) =>
      errors.push({ kind: error.name, message: error.message })
    );
    cases.push({
      name,
      control,
      optional,
      unsupported,
      errors,
      events,
      timed,
      infinities,
      apart_from,
    });
    results.push({ ...result, control, unsupported });
    for (const [read, array] of result.arrays) arrays.set(`${name}/${read}`, array);
  }

  const { identity, features, limits, timestamps } = player.device;
  const record = {
    format: 1,
    experiment: program.experiment,
    sources: program.sources,
    program: program.digest,
    scale: program.scale,
    backend: "browser",
    adapter: identity,
    time: new Date().toISOString().replace(/\.\d+/, ""),
    versions: { browser: navigator.userAgent },
    features,
    limits,
    timestamp_period_ns: timestamps ? 1 : null,
    canvas_format: player.calls.canvasFormat,
    subgroup_size: player.device.subgroupSize,
    hidden,
    cases,
  };
  return { record, results, file: packRecord(record, arrays) };
}
