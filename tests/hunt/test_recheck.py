"""Verdicts after a patch, in this process."""

from dataclasses import replace

import pytest

from benchmarks.inline import InlinePool
from breakplay.hunt.recheck import Settings, recheck_one
from tests import exploits
from tests.support import hunt_here, spec_for


def lift(**options):
    return spec_for(exploits.Lift, options, unwanted="x > 8", steps=40)


def recheck(finding, spec, folder, others=(), seed=0, budget=None):
    return recheck_one(finding, spec, others, folder, Settings(seed, budget, None, 1, InlinePool))


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lift")
    return hunt_here(lift(), folder, "default", budget=10**6).findings[0]


@pytest.mark.parametrize("seed", range(20))
def test_unpatched_shifted_and_patched(tmp_path, seed):
    (finding,) = hunt_here(lift(), tmp_path, "default", seed=seed, budget=10**6).findings
    same = recheck(finding, lift(), tmp_path / "same", seed=seed)
    shifted = recheck(finding, lift(opens=21), tmp_path / "shifted", seed=seed)
    solid = recheck(finding, lift(solid=True), tmp_path / "solid", seed=seed, budget=15_000)
    assert [item.verdict for item in (same, shifted, solid)] == ["present", "moved", "fixed"]
    assert (same.difference, same.searched, same.fails) == (None, 0, True)
    assert shifted.difference.step in (14, 15) and "ajar" in shifted.difference.names
    assert len(shifted.moved_to.finding.actions) in (22, 23)
    assert solid.difference == (len(finding.actions), ["x"])
    assert (solid.today.hits, solid.fails) == (0, False)
    assert 14_000 < solid.searched <= 15_000
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_dir()) == ["shifted"]


def test_a_search_too_short_to_tell_is_inconclusive(found, tmp_path):
    result = recheck(found, lift(solid=True), tmp_path, budget=1000)
    assert (result.verdict, result.fails) == ("inconclusive", False)
    assert "Raise --budget" in result.doubt


def test_a_recipe_that_no_longer_fits_the_actions_is_inconclusive(found, tmp_path):
    result = recheck(replace(found, actions=[7]), lift(), tmp_path)
    assert result.verdict == "inconclusive"
    assert "not in the game's action space" in result.doubt


@pytest.mark.parametrize(("chance", "verdict"), [(0.83, "present"), (0.6, "fixed")])
def test_only_a_rate_proved_too_low_is_gone(tmp_path, chance, verdict):
    (finding,) = hunt_here(spec_for("Coin", {"chance": 1}, steps=4), tmp_path).findings
    spec = spec_for("Coin", {"chance": chance}, steps=4)
    assert {recheck(finding, spec, tmp_path, seed=s).verdict for s in range(5)} == {verdict}


@pytest.mark.parametrize("kinds", [["way"], []])
def test_another_exploit_does_not_pass_for_a_moved_one(tmp_path, kinds):
    def exits(**options):
        return spec_for(
            exploits.Exits, {"named": bool(kinds), **options}, unwanted="out", steps=60, kinds=kinds
        )

    findings = hunt_here(exits(), tmp_path, "default", budget=10**6, findings=3).findings
    verdicts = {}
    for finding in findings:
        others = [] if kinds else [other for other in findings if other is not finding]
        result = recheck(finding, exits(closed=["ladder"]), tmp_path / "new", others, budget=40_000)
        verdicts[finding.actions[0]] = result.verdict
    assert verdicts == {1: "present", 2: "fixed", 4: "present"}


def test_a_recipe_that_still_works_is_present_whatever_its_kind_is_now_called(tmp_path):
    spec = spec_for("Doors", unwanted="out", kinds=["route"])
    finding = replace(hunt_here(spec, tmp_path).findings[0], group={"route": "its old name"})
    assert recheck(finding, spec, tmp_path).verdict == "present"


def test_an_unknown_easier_exit_is_named_and_is_not_the_old_one_moved(tmp_path):
    def exits(*closed):
        return spec_for(
            exploits.Exits, {"named": False, "closed": list(closed)}, unwanted="out", steps=60
        )

    (drain,) = hunt_here(exits("gate", "ladder"), tmp_path, "default", budget=10**6).findings
    result = recheck(drain, exits("drain", "ladder"), tmp_path / "new", budget=30_000)
    assert (result.verdict, len(result.others)) == ("fixed", 1)
