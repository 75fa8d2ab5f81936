// A run's verdict where there is no Python: what the judge's exported checks say, and the timings.

import { applyChecks } from "./checks.js";
import { CHECKS_FAILED, timingsOf } from "./comparison.js";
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
  const variants = [...variantsIn(record)];
  const refusals = variants.filter(({ isRefused }) => isRefused);
  for (const name of readbacks.keys()) {
    // Nothing wrote these.
    if (refusals.some(({ owns }) => owns(name))) readbacks.delete(name);
  }
  const fits = exported?.program === record.program;
  const { applied, notApplied } = fits
    ? applyChecks(exported, readbacks)
    : { applied: [], notApplied: [] };
  const checks = [...soundnessChecks(record, results, exported?.referenceFailures), ...applied];
  const failed = checks.filter(({ passed }) => !passed);
  let verdict = applied.length ? "pass" : "unchecked";
  if (failed.length) verdict = "fail";
  // A refused or wrong variant loses only its own timings. Any other failure voids them all.
  const onlyRefusals = record.cases.flatMap(({ errors }) => errors).length === refusals.length;
  const blamed = failed.filter(({ name }) => name !== "no errors" || !onlyRefusals)
    .map(({ reads = [] }) => variants.filter((variant) => reads.some(variant.owns)));
  const voided = (key, name) => {
    const isIt = (variant) => variant.key === key && variant.name === name;
    if (blamed.some((some) => !some.length || some.some(isIt))) return CHECKS_FAILED;
    return applied.length ? "" : "nothing was checked";
  };
  const timings = [...allTimings(record, readbacks, voided)];
  return { verdict, checks, timings, notApplied, mayBeMore: !fits || !exported.finished };
}

function* variantsIn({ cases }) {
  for (const { name: caseName, timed } of cases) {
    for (const [timing, { variants, refused }] of Object.entries(timed)) {
      const key = `${caseName}/${timing}`;
      for (const { name } of variants) {
        const owns = (read) => read.startsWith(`${key}/${name}/`);
        yield { key, name, owns, isRefused: Object.hasOwn(refused ?? {}, name) };
      }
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
      const given = { table, probes, software, voided: (variant) => voided(key, variant) };
      for (const timing of timingsOf(title, declared, given)) {
        yield { ...timing, note: software ? SOFTWARE_NOTE : "" };
      }
    }
  }
}
