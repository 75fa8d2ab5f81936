"""Verdicts in the forms that CI reads."""

from xml.etree import ElementTree

from ..evidence.stored import Stored
from .tables import markdown_table, markdown_text
from .verdicts import failure_lines, printable, verdict_matrix


def as_markdown(stored: list[Stored]) -> str:
    table = markdown_table(verdict_matrix({item.unit: item.summary for item in stored}))
    failures = [
        f"- **fail** {markdown_text(f'{item.unit}: {line}')}\n"
        for item in stored
        for line in failure_lines(item.summary)
    ]
    remarks = [
        f"- {markdown_text(f'{item.unit}: {remark}')}\n"
        for item in stored
        for remark in item.summary.remarks
    ]
    return "\n".join(filter(None, (table, "".join(failures + remarks))))


def as_junit(stored: list[Stored]) -> str:
    """A suite per experiment and target; a test case per check and control."""
    suites = ElementTree.Element("testsuites", name="gpu-evidence")
    for item in stored:
        summary, name = item.summary, printable(f"{item.experiment}.{item.target}")
        cases = [(check.name, check.passed, check.detail) for check in summary.checks]
        cases += [(f"control {c.name}", c.caught, c.detail) for c in summary.controls]
        outdated = summary.verdict == "outdated"
        counts = {"tests": len(cases) + outdated, "skipped": int(outdated)}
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
        if outdated:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name="outdated")
            ElementTree.SubElement(case, "skipped", message="the experiment has changed since")
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, "us-ascii", xml_declaration=True)).decode() + "\n"
