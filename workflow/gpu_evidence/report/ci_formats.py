"""Verdicts in the forms that CI reads."""

from xml.etree import ElementTree

from ..evidence.stored import Stored
from ..evidence.summary import NOT_REPLAYED
from .tables import markdown_table, markdown_text
from .verdicts import failure_lines, printable, skipped_lines, verdict_matrix


def as_markdown(stored: list[Stored]) -> str:
    table = markdown_table(verdict_matrix({item.unit: item.summary for item in stored}))
    notes = [
        f"- **{word}** {markdown_text(f'{item.unit}: {line}')}\n"
        for word, lines_of in (("fail", failure_lines), ("skipped", skipped_lines))
        for item in stored
        for line in lines_of(item.summary)
    ]
    remarks = [
        f"- {markdown_text(f'{item.unit}: {remark}')}\n"
        for item in stored
        for remark in item.summary.remarks
    ]
    return "\n".join(filter(None, (table, "".join(notes + remarks))))


def as_junit(stored: list[Stored]) -> str:
    """A suite per experiment and target; a test case per check and control."""
    suites = ElementTree.Element("testsuites", name="gpu-evidence")
    for item in stored:
        summary, name = item.summary, printable(f"{item.experiment}.{item.target}")
        cases = [(check.name, check.passed, check.detail) for check in summary.checks]
        cases += [(f"control {c.name}", c.caught, c.detail) for c in summary.controls]
        skipped = {f"case {case}": need for case, need in summary.skipped.items()}
        skipped |= {r.kind: r.text for r in summary.remarks if r.kind == NOT_REPLAYED}
        if summary.verdict == "outdated":
            skipped["outdated"] = "the experiment has changed since"
        counts = {"tests": len(cases) + len(skipped), "skipped": len(skipped)}
        counts["failures"] = len(summary.failures())
        attributes = {"name": name} | {key: str(count) for key, count in counts.items()}
        suite = ElementTree.SubElement(suites, "testsuite", attributes)
        for title, passed, detail in cases:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=printable(title))
            if not passed:
                ElementTree.SubElement(case, "failure", message=printable(detail))
        if summary.remarks:
            remarks = "\n".join(map(str, summary.remarks))
            ElementTree.SubElement(suite, "system-out").text = printable(remarks)
        for title, why in skipped.items():
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=printable(title))
            ElementTree.SubElement(case, "skipped", message=printable(why))
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, "us-ascii", xml_declaration=True)).decode() + "\n"
