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
  const fits = exported?.program === record.program;
  const { applied, notApplied } = fits
    ? applyChecks(exported, readbacks)
    : { applied: [], notApplied: [] };
  const checks = [...soundnessChecks(record, results), ...applied];
  const failed = checks.some(({ passed }) => !passed);
  let verdict = applied.length ? "pass" : "unchecked";
  if (failed) verdict = "fail";
  const voided = { pass: "", fail: "checks failed", unchecked: "nothing was checked" }[verdict];
  const timings = [...allTimings(record, readbacks, voided)];
  return { verdict, checks, timings, notApplied, mayBeMore: !fits || !exported.finished };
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
