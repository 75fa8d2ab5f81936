// Shows a verdict, from the server's judge or from the checks that the page applied itself.

import { addFigure, brief, element, folded, table, text } from "./figures.js";

const TITLES = { pass: "Pass", fail: "Fail", unchecked: "No verdict" };
const HEADER = ["check", "found", "why this limit"];

/** `aside` says why the server gave no verdict, if there is a server. */
export function showVerdict(parent, summary, aside, fileName) {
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
    aside,
    notApplied && whatIsLeft(summary),
  ];
  const title = element("strong", {}, TITLES[verdict]);
  const words = element("p", {}, title, `\n${sentences.filter(Boolean).join(" ")}`);
  addFigure(parent, "Verdict", words, `wide verdict ${verdict}`);

  const failures = [
    ...failed.map((check) => [check.name, `${found(check)}\n${check.detail ?? ""}`]),
    ...missed.map(({ name, detail }) => [name, `This deliberate bug was missed: ${detail}`]),
  ];
  if (failures.length) {
    const shown = table(parent, "Failures");
    shown.element.classList.add("failures");
    shown.show(HEADER.slice(0, 2), failures);
  }
  for (const { name, sentence } of rankings) text(parent, name).show(`${sentence}.`);
  if (timings.length) {
    const notes = new Set(timings.map(({ note }) => note).filter(Boolean));
    const rows = timings.map(({ name, sentence }) => [name, `${sentence}.`]);
    table(parent, ["Timings.", ...notes].join(" ")).show(["timing", "verdict"], rows);
  }
  text(parent, "Your record").show(
    "To add your GPU to the report, download the record and send it to whoever published this " +
      `page. They judge it in full with: gpu-evidence import ${fileName}\n` +
      "It holds the results, and the names of your GPU and your browser.",
  );
  const inside = folded(parent, "Every check, with its limit");
  table(inside, "Checks").show(HEADER, checks.map((c) => [c.name, found(c), c.reason]));
  if (notApplied?.length) text(inside, "Not applied here").show(notApplied.join(", "));
  if (controls.length) {
    const rows = controls.map(({ name, caught, bug }) => [name, caught ? "caught" : "missed", bug]);
    table(inside, "Deliberate bugs").show(["name", "result", "bug"], rows);
  }
}

function whatIsLeft({ verdict, notApplied: { length }, mayBeMore }) {
  if (verdict === "unchecked") {
    return "But those only show that nothing broke: none of this experiment's own checks could " +
      "be applied in this page.";
  }
  const count = mayBeMore ? `At least ${length || 1}` : length;
  const left = count ? `${count} more could not be applied in a browser, and the` : "The";
  return `${left} deliberate bugs are not judged here.`;
}

function found({ passed, observed, relation, limit, counts, out_of: total }) {
  if (counts) return total ? `${observed} of ${total} ${counts}` : `${observed} ${counts}`;
  if (!Number.isFinite(observed)) return `no finite value; the limit is ${brief(limit)}`;
  const [holding, failing] = relation === "<=" ? ["≤", ">"] : ["≥", "<"];
  return `${brief(observed, 3)} ${passed ? holding : failing} ${brief(limit, 3)}`;
}
