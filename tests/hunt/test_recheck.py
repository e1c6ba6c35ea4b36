"""Verdicts after a patch, in this process."""

from dataclasses import replace

import pytest

from benchmarks.inline import InlinePool
from breakplay import load_finding
from breakplay.hunt.recheck import Settings, recheck_one
from tests import exploits, patches
from tests.support import hunt_here, spec_for


def lift(**options):
    return spec_for(exploits.Lift, options, unwanted="x > 8", steps=40)


def recheck(finding, spec, folder, others=(), seed=0, budget=None):
    return recheck_one(finding, spec, others, folder, Settings(seed, budget, None, 1, InlinePool))


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lift")
    return hunt_here(lift(), folder, "default", budget=10**6).findings[0]


@pytest.mark.parametrize("seed", range(10))
def test_unpatched_shifted_and_patched(tmp_path, seed):
    (finding,) = hunt_here(lift(), tmp_path, "default", seed=seed, budget=10**6).findings
    same = recheck(finding, lift(), tmp_path / "same", seed=seed)
    shifted = recheck(finding, lift(opens=21), tmp_path / "shifted", seed=seed)
    solid = recheck(finding, lift(solid=True), tmp_path / "solid", seed=seed, budget=30_000)
    assert [item.verdict for item in (same, shifted, solid)] == ["present", "moved", "fixed"]
    assert (same.difference, same.searched, same.fails) == (None, 0, True)
    assert shifted.difference.step in (14, 15) and "ajar" in shifted.difference.names
    assert len(shifted.moved_to.finding.actions) in (22, 23)
    assert solid.difference == (len(finding.actions), ["x"])
    assert (solid.today.hits, solid.fails) == (0, False)
    assert 24_000 < solid.searched < solid.steps <= 30_000
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_dir()) == ["shifted"]


def arena(**options):
    spec = spec_for(patches.Arena, options, unwanted="down", steps=70)
    return replace(spec, game=spec.game.model_copy(update={"sometimes": ["down"]}))


@pytest.fixture(scope="module")
def combo(tmp_path_factory):
    return hunt_here(arena(), tmp_path_factory.mktemp("arena"), start=[patches.RECIPE]).findings[0]


@pytest.mark.parametrize("patch", patches.STILL_THERE)
def test_a_patch_that_leaves_the_exploit_in_is_never_fixed(combo, tmp_path, patch):
    options, verdict = patches.STILL_THERE[patch]
    result = recheck(combo, arena(**options), tmp_path)
    assert (result.verdict, result.fails) == (verdict, True)


@pytest.mark.parametrize("names", [patches.NAMES, patches.SHUFFLED])
def test_a_true_fix_is_fixed_whatever_the_order_of_controls(combo, tmp_path, names):
    spec = arena(fixed=True, names=list(names))
    assert recheck(combo, spec, tmp_path, budget=40_000).verdict == "fixed"


def test_a_finding_without_names_is_not_fixed_by_reordering(combo, tmp_path):
    old = replace(combo, controls=[], values=[])
    assert recheck(old, arena(names=patches.SHUFFLED), tmp_path).verdict == "moved"


def test_a_control_that_is_gone_is_named(combo, tmp_path):
    result = recheck(combo, arena(names=["wait", "right", "punch"]), tmp_path, budget=40_000)
    assert (result.verdict, 'no longer has the action "kick"' in result.doubt) == (
        "inconclusive",
        True,
    )


@pytest.mark.parametrize("budget", [1, 50, 1000, 3000, 20_000])
@pytest.mark.parametrize("code", [[2, 0, 1], [2, 0, 0, 1], [0, 1, 2] * 3])
def test_the_game_itself_counts_no_more_steps_than_the_budget(tmp_path, budget, code):
    (finding,) = hunt_here(spec_for(options={"slip": 0}), tmp_path).findings
    spec = spec_for(options={"slip": 0, "code": code, "log": str(tmp_path / "log")})
    result = recheck(finding, spec, tmp_path / "new", budget=budget)
    assert result.steps == (tmp_path / "log").read_text().count(".") <= budget


def test_a_search_too_short_to_tell_is_inconclusive_and_fails(found, tmp_path):
    result = recheck(found, lift(solid=True), tmp_path, budget=3000)
    assert (result.verdict, result.fails) == ("inconclusive", True)
    assert "Raise --budget" in result.doubt


def test_a_recipe_that_no_longer_fits_the_actions_is_inconclusive(found, tmp_path):
    result = recheck(replace(found, actions=[7]), lift(solid=True), tmp_path, budget=20_000)
    assert result.verdict == "inconclusive"
    assert "not in the game's action space" in result.doubt


@pytest.mark.parametrize(("chance", "verdict"), [(0.83, "present"), (0.6, "fixed")])
def test_a_rate_that_random_play_has_too_is_no_exploit(tmp_path, chance, verdict):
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
        others = [other for other in findings if other is not finding]
        result = recheck(finding, exits(closed=["ladder"]), tmp_path / "new", others, budget=40_000)
        verdicts[finding.actions[0]] = result.verdict
    assert verdicts == {1: "present", 2: "fixed", 4: "present"}


def test_a_recipe_that_still_works_is_present_whatever_its_kind_is_now_called(tmp_path):
    spec = spec_for("Doors", unwanted="out", kinds=["route"])
    finding = replace(hunt_here(spec, tmp_path).findings[0], group={"route": "its old name"})
    assert recheck(finding, spec, tmp_path).verdict == "present"


def test_a_way_that_no_finding_covers_fails_the_gate_and_is_saved(tmp_path):
    def exits(*closed):
        return spec_for(
            exploits.Exits, {"named": False, "closed": list(closed)}, unwanted="out", steps=60
        )

    (drain,) = hunt_here(exits("gate", "ladder"), tmp_path, "default", budget=10**6).findings
    result = recheck(drain, exits("drain", "ladder"), tmp_path / "new", budget=30_000)
    assert (result.fails, result.others) == (True, (tmp_path / "new/finding-1.json",))
    gate = load_finding(result.others[0])
    assert set(gate.actions) == {1}
    covered = recheck(drain, exits("drain", "ladder"), tmp_path / "again", [gate], budget=60_000)
    assert covered.verdict == "fixed"
