import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from breakplay import BreakplayError, load_finding
from breakplay.findings.files import write_finding
from breakplay.findings.project import spec_of
from tests import games
from tests.support import ROOT, quick

V1 = ROOT / "tests/fixtures/finding-v1.json"

_values = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


def as_version_2(file):
    return file.read_text().replace('"version": 1', '"version": 2')


def test_version_1_is_read_and_written_whole(tmp_path):
    finding = load_finding(V1)
    assert (finding.actions, finding.group, finding.hits) == ([2, 0, 1], {"pins": 3}, 94)
    assert spec_of(finding).folder == games.FILE.parent
    write_finding(replace(finding, file=tmp_path / "again.json"))
    assert (tmp_path / "again.json").read_text() == as_version_2(V1)
    assert [path.name for path in tmp_path.iterdir()] == ["again.json"]


@settings(quick, max_examples=50)
@given(
    actions=st.lists(_values, min_size=1, max_size=3),
    group=st.dictionaries(st.text(), _values, max_size=2),
    indices=st.none() | st.lists(st.integers(0, 9), min_size=1),
)
def test_a_finding_survives_its_file(tmp_path_factory, actions, group, indices):
    file = tmp_path_factory.getbasetemp() / "round-trip.json"
    finding = replace(load_finding(V1), file=file, actions=actions, group=group, indices=indices)
    write_finding(finding)
    assert load_finding(file) == finding


def test_a_moved_finding_finds_its_game_beside_it_or_in_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "mail").mkdir()
    finding = load_finding(shutil.copy(V1, tmp_path / "mail"))
    monkeypatch.chdir(games.FILE.parent)
    assert spec_of(finding).folder == games.FILE.parent
    shutil.copy(games.FILE, tmp_path / "mail")
    assert spec_of(finding).folder == (tmp_path / "mail").resolve()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a finding"),
        ({"version": 9}, "version 9, and this breakplay reads up to"),
        ({"actions": []}, "damaged. actions"),
        ({"runs": "100"}, "damaged. runs"),
        ({"hits": 101}, "more hits than runs"),
        ({"spec": {}}, "names no game"),
    ],
)
def test_a_damaged_finding_is_explained(tmp_path, change, message):
    (tmp_path / "f.json").write_text(json.dumps(json.loads(V1.read_text()) | change))
    with pytest.raises(BreakplayError, match=message):
        spec_of(load_finding(tmp_path / "f.json"))


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": "breakp', "not valid JSON"), ("[" * 100_000, "nested"), ("[]", "not a finding")],
    ids=["torn", "deep", "list"],
)
def test_other_files_are_not_taken_for_findings(tmp_path, text, message):
    (tmp_path / "f.json").write_text(text)
    with pytest.raises(BreakplayError, match=message):
        load_finding(tmp_path / "f.json")


def test_version_1_keeps_what_was_learnt_of_a_finding(tmp_path):
    file = V1.with_stem("finding-v1-studied")
    finding = load_finding(file)
    assert (finding.accepted, len(finding.jitter)) == ("It is meant", 5)
    assert finding.knockouts and finding.trace
    assert spec_of(finding).player.shortest_hold == 0.1
    write_finding(replace(finding, file=tmp_path / "again.json"))
    assert (tmp_path / "again.json").read_text() == as_version_2(file)
