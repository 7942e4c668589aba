"""A report as JUnit XML, with one test to a case."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nowthen.grader.report import Report
from nowthen.grader.showing import wording

_TAGS = {"failed": "failure", "flaky": "failure", "error": "error", "unsupported": "skipped"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml(report: Report) -> str:
    counts = report.outcomes
    root = Element("testsuites")
    suite = SubElement(
        root,
        "testsuite",
        name=wording.title(report),
        tests=str(len(report.results)),
        failures=str(counts["failed"] + counts["flaky"]),
        errors=str(counts["error"]),
        skipped=str(counts["unsupported"]),
    )
    for result in report.results:
        test = SubElement(suite, "testcase", classname=result.group, name=result.id)
        if tag := _TAGS.get(result.outcome):
            detail = SubElement(test, tag, message=result.reason or "")
            if result.stage:
                detail.set("type", result.stage)
                parts = wording.stages(result.worst.seen)
                sections = ("\n  ".join([heading, *lines]) for _, heading, lines in parts)
                detail.text = "\n".join([result.worst.asked, *sections])
    indent(root)
    return _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
