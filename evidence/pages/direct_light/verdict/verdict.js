// A run's verdict where there is no Python: what the judge's exported checks say, and the timings.

import { applyChecks } from "./checks.js";
import { timingsOf } from "./comparison.js";
import { soundnessChecks } from "./soundness.js";

const SOFTWARE_NOTE = "Timed on a software adapter: this says nothing about a GPU.";

/**
 * `exported` comes from `readChecks`, or is null. The result has the fields of a summary that a page
 * can fill, and `notApplied`, the names of the other checks; `mayBeMore` if even that is not known.
 * The verdict is "unchecked" if nothing failed but none of the judge's checks could be applied.
 */
export function verdictOf(record, results, exported) {
  const readbacks = new Map(
    results.flatMap(({ name, arrays }) => [...arrays].map(([read, a]) => [`${name}/${read}`, a])),
  );
  const refusals = [...refusedVariants(record)];
  for (const name of readbacks.keys()) {
    // Nothing wrote these.
    if (refusals.some((variant) => name.startsWith(variant))) readbacks.delete(name);
  }
  const fits = exported?.program === record.program;
  const { applied, notApplied } = fits
    ? applyChecks(exported, readbacks)
    : { applied: [], notApplied: [] };
  const checks = [...soundnessChecks(record, results, exported?.referenceFailures), ...applied];
  const failed = checks.filter(({ passed }) => !passed);
  let verdict = applied.length ? "pass" : "unchecked";
  if (failed.length) verdict = "fail";
  // A refused variant loses only its own timings.
  const onlyRefusals = record.cases.flatMap(({ errors }) => errors).length === refusals.length;
  let voided = applied.length ? "" : "nothing was checked";
  if (failed.some(({ name }) => name !== "no errors" || !onlyRefusals)) voided = "checks failed";
  const timings = [...allTimings(record, readbacks, voided)];
  return { verdict, checks, timings, notApplied, mayBeMore: !fits || !exported.finished };
}

function* refusedVariants({ cases }) {
  for (const { name: caseName, timed } of cases) {
    for (const [name, { refused = {} }] of Object.entries(timed)) {
      for (const variant of Object.keys(refused)) yield `${caseName}/${name}/${variant}/`;
    }
  }
}

function* allTimings({ cases, adapter: { software } }, readbacks, voided) {
  for (const { name: caseName, timed } of cases) {
    for (const [name, declared] of Object.entries(timed)) {
      const key = `${caseName}/${name}`;
      if (!declared.margin) continue;
      const [table, probes] = [readbacks.get(key), readbacks.get(`${key}:probes`)];
      const title = name === caseName ? name : key;
      for (const timing of timingsOf(title, declared, { table, probes, software, voided })) {
        yield { ...timing, note: software ? SOFTWARE_NOTE : "" };
      }
    }
  }
}
