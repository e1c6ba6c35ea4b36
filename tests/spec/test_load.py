import codecs

import pytest

from breakplay import BreakplayError, load_spec
from breakplay.errors import SpecError
from breakplay.spec import spec_from_tables
from breakplay.spec.adapter import ADAPTERS, Adapter
from breakplay.spec.model import MapTable, PlayerTable, SearchTable, TargetTable
from tests.support import ROOT, spec_for

GOOD = """\
[game]
python = "game.py:make"
[target]
unwanted = '''name == "Zoë"
    and x > 1'''
steps = 10
"""


@pytest.fixture
def problems(tmp_path):
    def load(text):
        (tmp_path / "boss.toml").write_text(text, encoding="utf-8")
        with pytest.raises(SpecError) as caught:
            load_spec(tmp_path / "boss.toml")
        return caught.value.problems

    return load


@pytest.mark.parametrize(
    "data",
    [
        GOOD.encode(),
        codecs.BOM_UTF8 + GOOD.encode(),
        codecs.BOM_UTF8 + GOOD.replace("\n", "\r\n").encode(),
        GOOD.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["plain", "bom", "bom and crlf", "utf-16"],
)
def test_a_spec_loads_however_it_was_saved(tmp_path, data):
    (tmp_path / "a.toml").write_bytes(data)
    spec = load_spec(tmp_path / "a.toml")
    assert spec.target.unwanted == 'name == "Zoë"\n    and x > 1'
    assert (spec.target.rate, spec.game.timeout, spec.folder) == (0.8, 10, tmp_path.resolve())


def test_every_problem_is_listed_at_once_with_its_key_and_a_suggestion(problems):
    found = problems(
        """
        [game]
        atari = "pong"
        gymnasium = "CartPole-v1"
        timeout = -1
        steps = 5
        [wach]
        [watch]
        score = "1"
        gap = 3
        a = "b"
        b = "a"
        [target]
        unwanted = "x > 1 && y > 1"
        abandn = "x < 0"
        near = "sqr(x)"
        rate = 80
        kinds = "route"
        [search]
        flag_hits = 11
        """
    )
    expected = {
        "[wach]": 'Did you mean "watch"?',
        "[game]": "Keep exactly one",
        "[game] timeout": "For example: timeout = 10",
        "[game] steps": "belongs in [target]",
        "[watch] score": 'such as "my_score"',
        "[watch] gap": "in quotes",
        "[watch] a": "a -> b -> a",
        "[target] unwanted": 'write "and" for "&&"',
        "[target] abandn": 'Did you mean "abandon"?',
        "[target] near": 'Did you mean "sqrt"?',
        "[target] steps": "missing. For example: steps = 100",
        "[target] rate": "For example: rate = 0.8",
        "[target] kinds": 'For example: kinds = ["route"]',
        "[search] flag_hits": "Use 10 or less",
    }
    by_key = dict(problem.removeprefix("boss.toml, ").split(": ", 1) for problem in found)
    assert by_key.keys() == expected.keys()
    for key, suggestion in expected.items():
        assert suggestion in by_key[key]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "names no game"),
        ("[game\n", "not valid TOML"),
        ("game = 3", "must be a table"),
        (GOOD.replace("10", '"10"'), "[target] steps: should be a valid integer"),
        (GOOD.replace("10", "0"), "[target] steps"),
        (GOOD + "rate = 1", "[target] rate"),
        (GOOD + "rate = nan", "[target] rate"),
        (GOOD + "abandon = true", "should be in quotes"),
        (GOOD + 'abandon = "x > 1, y > 1"', 'Join conditions with "and" or "or"'),
        (GOOD + "abandon = \"'x > 1'\"", "Remove the inner quotes"),
        (GOOD + '[watch]\n"my gap" = "1"', "not a usable name"),
        (GOOD + '[watch]\nx = "x + 1"', "defined by itself"),
        (GOOD + "[watch]\n" + "".join(f'w{n} = "1"\n' for n in range(101)), "The limit is 100"),
        (GOOD + "[game.options]\nlimit = inf", "cannot hold dates, inf or nan"),
        (GOOD + "[game.options]\nday = [2020-01-01]", "cannot hold dates, inf or nan"),
        ("a = " + "[" * 5000 + "]" * 5000, "levels deep"),
        ("a" + ".a" * 5000 + " = 1", "levels deep"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_spec_is_explained(problems, text, message):
    assert message in "\n".join(problems(text))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("bos.toml", b"", 'no such file. Did you mean "boss.toml"'),
        ("boss.toml", GOOD.encode("cp1252"), "line 4: not UTF-8"),
        ("boss.toml", b"#" * 70_000, "over 64 KiB"),
        (".", b"", "cannot be read"),
    ],
    ids=["missing", "cp1252", "huge", "folder"],
)
def test_an_unreadable_file_is_explained(tmp_path, name, data, message):
    (tmp_path / "boss.toml").write_bytes(data)
    with pytest.raises(BreakplayError, match=message):
        load_spec(tmp_path / name)


def test_names_that_the_game_lacks_are_listed_with_what_it_has():
    spec = spec_for(unwanted="hurt == true", near="bos_hp", abandon="wet", kinds=["route"])
    true, wet, typo = spec.unreported({"boss_hp", "hurt"}).problems
    assert typo == (
        'test.toml, [target] near: the game has no value "bos_hp". Did you mean "boss_hp"? '
        "It reports: boss_hp, hurt."
    )
    assert 'Did you mean "True"?' in true
    assert 'add sometimes = ["wet"]' in wet


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_the_examples_load(path):
    assert load_spec(path).name == path.name


def test_the_manual_lists_every_key():
    manual = (ROOT / "docs/spec.md").read_text(encoding="utf-8")
    keys = [
        key
        for table in (Adapter, TargetTable, MapTable, PlayerTable, SearchTable)
        for key in table.model_fields
    ]
    assert [key for key in [*ADAPTERS, *keys] if f"`{key}`" not in manual] == []


LEVEL = '[game]\npython = "game.py:make"\n'


def test_a_level_needs_no_target_and_its_tables_survive_a_finding(tmp_path):
    (tmp_path / "level.toml").write_text(
        f"""{LEVEL}seed = 3
        [never]
        "fell out" = "y > 16"
        [reach]
        exit = "won"
        [map]
        position = ["x", "y"]
        cell = 2
        stage = ["has_key"]
        picture = '{tmp_path / "art" / "level.png"}'
        bounds = [0, 16, 40.5, 0]
        """,
        encoding="utf-8",
    )
    spec = load_spec(tmp_path / "level.toml")
    assert [item[:2] for item in spec.properties()] == [("never", "fell out"), ("reach", "exit")]
    assert (spec.game.seed, spec.map.sizes(), spec.map.picture) == (3, [2, 2], "art/level.png")
    assert set(spec.game_names()) == {"x", "y", "won", "has_key"}
    assert spec_from_tables(spec.tables(), spec.name, spec.folder) == spec
    with pytest.raises(SpecError, match="breakplay explore"):
        spec.require_target()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("seed = -1", "[game] seed: should be greater than or equal to 0"),
        ("[never]\nout = true", "[never] out: should be a condition in quotes"),
        ('[never]\nout = "x > 1 && y"', 'write "and" for "&&"'),
        ('[reach]\nexit = "won, alive"', "[reach] exit: this is a list, not a condition"),
        ("[never]\n" + "".join(f'n{n} = "x"\n' for n in range(101)), "The limit is 100"),
        ('[map]\nposition = ["x"]', "[map] position: list should have at least 2 items"),
        ('[map]\nposition = "x, y"', 'For example: position = ["x", "y"]'),
        ('[map]\nposition = ["x", "player.y"]', "attributes are not allowed"),
        ("[map]\ncell = 0", "[map] cell: should be greater than"),
        ('[map]\nposition = ["x", "y"]\ncell = [1, 1, 1]', "one for each axis"),
        ('[map]\nstages = ["key"]', 'Did you mean "stage"?'),
        ("[map]\nbounds = [0, 0, 9, 9]", "there is no picture to place"),
        ('[map]\npicture = "a.png"\nbounds = [0, 0, 9]', "top left corner"),
        ('[map]\npicture = "a.png"\nbounds = [0, 4, 9, 4]', "top left corner"),
        ('[map]\npicture = "a.png"\nbounds = [0, 0, 9, nan]', "finite"),
    ],
    ids=range(15),
)
def test_a_mistake_in_a_levels_tables_is_named(problems, text, problem):
    (found,) = problems(LEVEL + text)
    assert problem in found
