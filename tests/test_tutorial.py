"""The tutorial, followed word for word."""

import re
import shlex
import shutil

from tests.adapters.bridge_support import replace_in
from tests.support import ROOT, run

PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def apply(diff, file):
    for hunk in diff.split("\n\n"):
        old, new = (
            "\n".join(line[1:] for line in hunk.splitlines() if line[0] in marks)
            for marks in (" -", " +")
        )
        replace_in(file, old, new)


def test_the_tutorial_leads_from_a_script_to_a_map_a_finding_and_a_fix(tmp_path):
    shutil.copy(ROOT / "examples/pygame/vault.py", tmp_path)
    commands, said = [], ""
    for kind, file, text in re.findall(r"^```(sh|diff) ?(\S*)\n(.*?)^```", PAGE, re.M | re.S):
        if kind == "diff":
            apply(text, tmp_path / file)
            continue
        done = run(*shlex.split(text, comments=True)[1:], cwd=tmp_path)
        assert done.status == ("exits with 1" in text), text + done.out + done.err
        commands.append(text.strip())
        said += done.out
    assert [line.split()[1] for line in commands[:4]] == ["init", "check", "explore", "hunt"]
    assert f"- run: {commands[-1]}\n" in PAGE
    assert re.findall(r"\.json: (\w+)", said) == ["present", "fixed"]
    assert "Confirmed: x > 226" in said
    for page in re.findall(r"`(\S+\.html)`", PAGE):
        assert "data:image/" in (tmp_path / page).read_text(encoding="utf-8")
