"""Rechecks as JUnit XML, which CI services show as test results."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from breakplay.files import write_output
from breakplay.report.verdicts import verdict_lines

if TYPE_CHECKING:
    from breakplay.hunt.recheck import Recheck


def write_junit(rechecks: Sequence[Recheck], path: Path) -> None:
    """`fixed` passes, `present` and `moved` fail, and the inconclusive or accepted are skipped."""
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="breakplay recheck", tests=str(len(rechecks)))
    for recheck in rechecks:
        file = recheck.finding.file
        names = {"classname": _text(file.parent.as_posix()), "name": _text(file.stem)}
        case = SubElement(suite, "testcase", names, time=f"{recheck.seconds:.2f}")
        if recheck.verdict == "fixed":
            detail = SubElement(case, "system-out")
        else:
            detail = SubElement(case, "failure" if recheck.fails else "skipped")
            detail.set("message", recheck.verdict)
        detail.text = "\n".join(map(_text, verdict_lines(recheck)))
    suite.set("errors", "0")
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    indent(root)
    write_output(path, tostring(root, encoding="utf-8", xml_declaration=True))


def _text(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
