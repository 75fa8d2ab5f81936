// Shows a verdict, from the server's judge or from the checks that the page applied itself.

import { addFigure, brief, element, folded, table, text } from "./figures.js";

const TITLES = { pass: "Pass", fail: "Fail", unchecked: "No verdict" };
const HEADER = ["check", "found", "why this limit"];
const NO_HAZARDS = "Races and overruns are not looked for in a browser; strict mode does that.";
const INTERVALS = "The brackets hold a 95% interval. A winner has to pass a stricter test, so an " +
  "interval that leaves out 1 may still get no verdict.";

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
    `${controls.length - missed.length} of ${controls.length} planted bugs are caught.`,
    answer,
    notApplied && whatIsLeft(summary, cases),
    verdict === "pass" && NO_HAZARDS,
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
    ...missed.map(({ name, detail }) => [name, `This planted bug was missed: ${detail}`]),
  ];
  if (failures.length) showListing(parent, "Failures", HEADER.slice(0, 2), failures, () => true);
  for (const { name, sentence } of rankings) text(parent, name).show(`${sentence}.`);
  if (timings.length) {
    const notes = new Set(timings.map(({ note }) => note).filter(Boolean));
    const rows = timings.map(({ name, sentence }) => [name, sentence.replace(/\.?$/, ".")]);
    showListing(parent, ["Timings.", INTERVALS, ...notes].join(" "), ["timing", "verdict"], rows);
  }
  addFigure(parent, "Your record", howToSend(fileName), "wide");
  const inside = folded(parent, "Every check, with its limit");
  const all = checks.map((check) => [check.name, found(check), check.reason]);
  showListing(inside, "Checks", HEADER, all, (row) => !checks[row].passed);
  if (notApplied?.length) text(inside, "Not applied here").show(notApplied.join(", "));
  if (controls.length) {
    const rows = controls.map(({ name, caught, bug }) => [name, caught ? "caught" : "missed", bug]);
    const isMissed = (row) => !controls[row].caught;
    showListing(inside, "Planted bugs", ["name", "result", "bug"], rows, isMissed);
  }
}

/** A table of sentences, whose cells stand under each other on a phone. */
function showListing(parent, caption, header, rows, hasFailed = () => false) {
  const shown = table(parent, caption);
  shown.element.classList.add("listing");
  shown.show(header, rows);
  shown.element.querySelectorAll("tr:has(td)")
    .forEach((line, row) => line.classList.toggle("failed", hasFailed(row)));
}

function howToSend(fileName) {
  // Each word is a box of its own, so that a line breaks only between them.
  const words = ["gpu-evidence", "import", fileName].map((word) => element("span", {}, word));
  return element(
    "p",
    {},
    "To add your GPU to the report, download the record and ",
    element("a", { href: document.body.dataset.send }, "send it to the report's publisher"),
    ". It holds the results, and the names of your GPU and your browser. The publisher judges it " +
      "in full with:\n",
    element("code", { className: "command" }, ...words.flatMap((word) => [" ", word]).slice(1)),
  );
}

function whatIsLeft({ verdict, notApplied: { length }, mayBeMore }, cases) {
  if (verdict === "unchecked") {
    return "But those only show that nothing broke: none of this experiment's own checks could " +
      "be applied in this page.";
  }
  const count = mayBeMore ? `At least ${length || 1}` : length;
  return [
    count && `${count} more could not be applied in a browser.`,
    cases.some(({ control }) => control) && "The planted bugs are not judged here.",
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
