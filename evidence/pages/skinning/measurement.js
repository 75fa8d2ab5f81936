// Plays every case of the plan on a new device, and makes the record.

import { packRecord } from "./arrays.js";

export async function measure(player, onCase) {
  const { plan } = player;
  let hidden = document.hidden;
  const noteHidden = () => hidden ||= document.hidden;
  document.addEventListener("visibilitychange", noteHidden);

  const [cases, results, arrays] = [[], [], new Map()];
  for (const [index, planned] of plan.cases.entries()) {
    const { name, control, optional } = planned;
    onCase(`Running ${name} (${index + 1} of ${plan.cases.length})…`);
    const unsupported = player.device.lacks(planned);
    const result = await player.play(name, unsupported.length ? [] : planned.steps);
    player.resources.release(planned.release);
    const { errors, events, timed } = result;
    cases.push({ name, control, optional, unsupported, errors, events, timed });
    results.push({ ...result, control, unsupported });
    for (const [read, array] of result.arrays) arrays.set(`${name}/${read}`, array);
  }
  document.removeEventListener("visibilitychange", noteHidden);

  const { identity, features, limits, timestamps } = player.device;
  const record = {
    format: 1,
    experiment: plan.experiment,
    sources: plan.sources,
    scale: plan.scale,
    backend: "browser",
    adapter: identity,
    time: new Date().toISOString().replace(/\.\d+/, ""),
    versions: { browser: navigator.userAgent },
    features,
    limits,
    timestamp_period_ns: timestamps ? 1 : null,
    canvas_format: player.resources.canvasFormat,
    hidden,
    cases,
  };
  return { record, results, file: packRecord(record, arrays) };
}
