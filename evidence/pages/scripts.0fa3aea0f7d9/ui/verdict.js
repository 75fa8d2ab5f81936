// Shows a verdict, from the server's judge or from the checks that the page applied itself.

import { addFigure, brief, element, folded, table, text } from "./figures.js";

const TITLES = { pass: "Pass", fail: "Fail", unchecked: "No verdict" };
const HEADER = ["check", "found", "why this limit"];

/** `aside` says why the server gave no verdict, if there is a server. */
export function showVerdict(parent, summary, { cases }, aside, fileName) {
  const { verdict, answer, checks, controls = [], timings, rankings = [], notApplied } = summary;
  const failed = checks.filter(({ passed }) => !passed);
  const missed = controls.filter(({ caught }) => !caught);
  const sentences = [
    failed.length
      ? `${failed.length} of ${checks.length} checks fail.`
      : `All ${checks.length} checks hold.`,
    controls.length &&
    `${controls.length - missed.length} of ${controls.length} deliberate bugs are caught.`,
    answer,
    notApplied && whatIsLeft(summary, cases),
    ...cases.filter(({ optional, unsupported }) => optional && unsupported.length).map((each) =>
      `The optional case ${each.name} did not run: it needs ${each.unsupported.join(", ")}.`
    ),
    aside,
  ];
  const title = element("strong", {}, TITLES[verdict]);
  const words = element("p", {}, title, `\n${sentences.filter(Boolean).join(" ")}`);
  addFigure(parent, "Verdict", words, `wide verdict ${verdict}`);

  const failures = [
    ...failed.map((check) => [check.name, `${found(check)}\n${check.detail ?? ""}`]),
    ...missed.map(({ name, detail }) => [name, `This deliberate bug was missed: ${detail}`]),
  ];
  if (failures.length) {
    const shown = listing(parent, "Failures");
    shown.element.classList.add("failures");
    shown.show(HEADER.slice(0, 2), failures);
  }
  for (const { name, sentence } of rankings) text(parent, name).show(`${sentence}.`);
  if (timings.length) {
    const notes = new Set(timings.map(({ note }) => note).filter(Boolean));
    const rows = timings.map(({ name, sentence }) => [name, sentence.replace(/\.?$/, ".")]);
    listing(parent, ["Timings.", ...notes].join(" ")).show(["timing", "verdict"], rows);
  }
  text(parent, "Your record").show(
    "To add your GPU to the report, download the record and send it to whoever published this " +
      `page. They judge it in full with: gpu-evidence import ${fileName}\n` +
      "It holds the results, and the names of your GPU and your browser.",
  );
  const inside = folded(parent, "Every check, with its limit");
  listing(inside, "Checks").show(HEADER, checks.map((c) => [c.name, found(c), c.reason]));
  if (notApplied?.length) text(inside, "Not applied here").show(notApplied.join(", "));
  if (controls.length) {
    const rows = controls.map(({ name, caught, bug }) => [name, caught ? "caught" : "missed", bug]);
    listing(inside, "Deliberate bugs").show(["name", "result", "bug"], rows);
  }
}

/** A table of sentences, whose cells stand under each other on a phone. */
function listing(parent, caption) {
  const shown = table(parent, caption);
  shown.element.classList.add("listing");
  return shown;
}

function whatIsLeft({ verdict, notApplied: { length }, mayBeMore }, cases) {
  if (verdict === "unchecked") {
    return "But those only show that nothing broke: none of this experiment's own checks could " +
      "be applied in this page.";
  }
  const count = mayBeMore ? `At least ${length || 1}` : length;
  return [
    count && `${count} more could not be applied in a browser.`,
    cases.some(({ control }) => control) && "The deliberate bugs are not judged here.",
  ].filter(Boolean).join(" ");
}

function found({ observed, relation, limit, counts, out_of: total }) {
  if (!Number.isFinite(observed)) return `no finite value; the limit is ${brief(limit)}`;
  if (counts && total === 1) return observed ? "not as expected" : "as expected";
  if (counts && total) return `${observed} of ${total} ${counts}`;
  if (counts) return `${observed || "no"} ${observed === 1 ? counts.replace(/s$/, "") : counts}`;
  if (observed === 0 && limit === 0) return "exactly 0, as required";
  const [holding, failing] = relation === "<=" ? ["≤", ">"] : ["≥", "<"];
  const within = relation === "<=" ? observed <= limit : observed >= limit;
  let digits = 3;
  while (!within && digits < 17 && brief(observed, digits) === brief(limit, digits)) digits++;
  return `${brief(observed, digits)} ${within ? holding : failing} ${brief(limit, digits)}`;
}
