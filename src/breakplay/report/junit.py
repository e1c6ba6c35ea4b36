"""Rechecks as JUnit XML, which CI services show as test results."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from breakplay.core.files import write_output
from breakplay.core.privacy import without_paths
from breakplay.report.verdicts import verdict_lines

if TYPE_CHECKING:
    from breakplay.exploits.hunt.recheck import Recheck


def write_junit(
    rechecks: Sequence[Recheck], path: Path, error: BaseException | None = None
) -> None:
    """`fixed` and `reachable` pass, an accepted finding is skipped, and other verdicts fail.

    `error` is what ended the recheck early, if anything did. It becomes a test case of its own.
    """
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="breakplay recheck")
    for recheck in rechecks:
        file = PurePosixPath(recheck.finding.shown_file)
        names = {"classname": _text(str(file.parent)), "name": _text(file.stem)}
        case = SubElement(suite, "testcase", names, time=f"{recheck.seconds:.2f}")
        if recheck.passes:
            detail = SubElement(case, "system-out")
        else:
            detail = SubElement(case, "failure" if recheck.fails else "skipped")
            detail.set("message", recheck.verdict)
        detail.text = _text("\n".join(verdict_lines(recheck)))
    if error:
        case = SubElement(suite, "testcase", classname="breakplay", name="recheck")
        SubElement(case, "error", message=_text(str(error) or type(error).__name__))
    suite.set("tests", str(len(suite)))
    for name, tag in (("errors", "error"), ("failures", "failure"), ("skipped", "skipped")):
        suite.set(name, str(len(suite.findall(f"*/{tag}"))))
    indent(root)
    write_output(path, tostring(root, encoding="utf-8", xml_declaration=True))


def _text(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    text = without_paths(text, Path.cwd())
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
