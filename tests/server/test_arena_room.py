"""The room with a clock that the test turns, so that minutes of play take a moment."""

import asyncio
import json

import pytest
from hypothesis import given, reject, strategies as st

from breakplay import load_match
from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.grid import parse_map
from breakplay.bundled.tanks.settings import BattleSettings
from breakplay.server.arena import messages, room, seats, web
from breakplay.server.arena.session import Session
from tests.server.arena_support import FAMILY, PERSIAN
from tests.support import quick

HALL = parse_map("############\n#S........S#\n############")
SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


class Page:
    def __init__(self, arena):
        self.arena, self.got, self.closed, self.keys = arena, [], None, 0
        self.visitor = arena.room.enter(self)

    def send(self, text):
        self.got.append(json.loads(text))

    def hang_up(self, code, reason):
        self.closed = code, reason

    def say(self, type, **values):
        self.arena.room.receive(self.visitor, json.dumps({"type": type, **values}))

    def hold(self, keys):
        self.keys = keys
        self.say("input", keys=keys, aim=None)

    def last(self, kind):
        return next(message for message in reversed(self.got) if message["type"] == kind)

    def news(self, kind):
        return [n for message in self.got for n in message.get("news", []) if n["kind"] == kind]


class Arena:
    def __init__(self, out, habits=(), **setup):
        self.session = Session(
            BattleSettings(HALL, **setup), habits, 0, out, None, lambda played: None
        )
        self.room, self.pages = room.Room(self.session), []

    def join(self, name, key=None):
        self.pages.append(page := Page(self))
        page.say("join", name=name, key=key or f"key {len(self.pages)}")
        return page

    def play(self, ticks, *, silent=()):
        for tick in range(ticks):
            for page in self.pages:
                if tick % 32 == 0 and page not in silent:
                    page.hold(page.keys)
            self.room.tick()

    def recording(self):
        self.session.end()
        return load_match(self.session.played[-1].folder)


def test_nothing_is_played_until_a_person_joins(tmp_path):
    arena = Arena(tmp_path, ["camper", "camper"])
    watcher = Page(arena)
    arena.play(10)
    assert (watcher.last("state")["playing"], list(tmp_path.iterdir())) == (False, [])
    arena.join("Ada")
    arena.play(10)
    names = [tank["name"] for tank in watcher.last("state")["tanks"]]
    assert names == ["Camper", "Camper 2", "Ada"]


def test_the_next_match_starts_after_a_break(tmp_path):
    arena = Arena(tmp_path, kills=1)
    ada, _ = arena.join("Ada"), arena.join("Bo")
    ada.hold(rules.SHOT)
    arena.play(100)
    assert (ada.last("state")["winner"], ada.last("state")["playing"]) == ("Ada", False)
    ada.say("chat", text="again?")
    arena.play(room.BREAK + 100)
    assert [line["text"] for line in ada.news("chat")] == ["again?"]
    assert [played.kills for played in arena.session.played] == [{"Ada": 1, "Bo": 0}] * 2
    second = load_match(arena.session.played[1].folder)
    assert [(e.time, e.actor, e.text) for e in second.events if e.kind == "chat"] == [
        (0, "Ada", "again?")
    ]


def test_bots_give_up_their_seats_and_take_them_back(tmp_path):
    arena = Arena(tmp_path, ["hunter", "camper"])
    people = [arena.join("A")]
    arena.play(10)
    people += [arena.join(name) for name in "BCDEF"]
    arena.play(10)
    assert list(arena.session.battle.tanks) == list("ABCDE")
    assert "five seats" in people[5].last("refused")["text"]
    arena.room.leave(people[0].visitor, hold=False)
    arena.play(10)
    stays = [(track.player, len(track.time), track.bot) for track in arena.recording().tracks]
    assert sorted(stays) == [
        *[("A", 20, False), ("B", 20, False), ("C", 20, False), ("Camper", 10, True)],
        *[("D", 20, False), ("E", 20, False), ("Hunter", 10, True), ("Hunter", 10, True)],
    ]


@pytest.mark.parametrize("noticed", [True, False])
def test_a_player_who_connects_again_keeps_name_and_score(tmp_path, noticed):
    arena = Arena(tmp_path)
    ada, _ = arena.join("Ada", "k"), arena.join("Bo")
    ada.hold(rules.SHOT)
    arena.play(60)
    if noticed:
        arena.room.leave(ada.visitor)
    arena.play(4)
    again = arena.join("Ada", "k")
    arena.play(4)
    scores = {tank["name"]: tank["kills"] for tank in again.last("state")["tanks"]}
    assert scores == {"Ada": 1, "Bo": 0}
    assert arena.join("Ada", "someone else").last("joined")["text"] == "Ada 2"


@pytest.mark.parametrize("away", [4, seats.HELD - 20, seats.HELD + 4])
def test_leaving_is_no_way_round_the_wait_after_a_death(tmp_path, away):
    arena = Arena(tmp_path)
    ada, bo = arena.join("Ada"), arena.join("Bo", "k")
    arena.play(2)
    arena.room.leave(bo.visitor)
    arena.play(max(away - 80, 0))
    ada.hold(rules.SHOT)
    arena.play(10)
    ada.hold(0)
    arena.play(70)
    assert len(ada.news("score")) == 1
    arena.join("Bo", "k")
    arena.play(2 * rules.RESPAWN)
    [track] = [track for track in arena.recording().tracks if track.player == "Bo"]
    assert (~track.alive).sum() == rules.RESPAWN


def test_one_who_has_left_stays_on_the_board_and_cannot_win(tmp_path):
    arena = Arena(tmp_path, seconds=13)
    ada, bo = arena.join("Ada"), arena.join("Bo")
    ada.hold(rules.SHOT)
    arena.play(60)
    arena.room.leave(ada.visitor)
    arena.play(13 * rules.RATE)
    state = bo.last("state")
    assert state["gone"] == [{"name": "Ada", "bot": False, "kills": 1, "deaths": 0}]
    assert (state["playing"], state["winner"], arena.session.played[0].winner) == (
        False,
        None,
        None,
    )


@pytest.mark.parametrize("away", [2, seats.HELD + 2])
def test_two_of_the_same_long_name_keep_their_own_scores(tmp_path, away):
    arena = Arena(tmp_path)
    pages = [arena.join("W" * 20, key) for key in "ab"]
    names = [page.last("joined")["text"] for page in pages]
    assert names == ["W" * 20, "W" * 18 + " 2"]
    arena.play(2)
    for page in pages:
        arena.room.leave(page.visitor)
    arena.play(away)
    again = [arena.join(names[1], "b"), arena.join(names[0], "a")]
    assert [page.last("joined")["text"] for page in again] == names[::-1]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        *[(text, text) for text in (FAMILY, PERSIAN, SCOTLAND, "\U0001fae8")],
        ("A\u200dd\u200ca\u200d\U000e0061", "Ada"),
        ("x" * 18 + FAMILY, "x" * 18 + FAMILY[0]),
    ],
)
def test_a_name_keeps_only_the_invisible_marks_that_it_needs(typed, kept):
    assert messages.one_line(typed, messages.LONGEST_NAME) == kept


def test_names_that_look_the_same_are_told_apart(tmp_path):
    arena = Arena(tmp_path)
    arena.join("éé")
    assert arena.join("é\u200dé").last("joined")["text"] == "é\u200dé 2"


def test_a_click_between_two_ticks_still_fires(tmp_path):
    arena = Arena(tmp_path)
    ada = arena.join("Ada")
    arena.play(2)
    ada.hold(rules.SHOT)
    ada.hold(0)
    arena.play(100)
    assert len(ada.news("shot")) == 1


def test_a_silent_player_stops_then_leaves_and_a_deserted_match_ends(tmp_path):
    arena = Arena(tmp_path)
    ada = arena.join("Ada")
    ada.hold(rules.LEFT)
    arena.play(room.SILENT + room.DESERTED + 100, silent=[ada])
    assert ada.closed == (room.AWAY, "Nothing was heard from you for 15 seconds.")
    assert arena.session.battle is None
    [track] = arena.recording().tracks
    assert ((track.keys != 0).sum(), len(track.time)) == (room.KEYS_HELD, room.SILENT)


def test_hostile_names_and_chat_forge_nothing_and_name_no_file(tmp_path):
    arena = Arena(tmp_path, ["hunter"])
    wishes = ["../../x", "a\n1.0 End {}", "\u202eHun\u200bter\0\ud800", "<img src=x>" * 9]
    pages = [arena.join(name) for name in wishes]
    names = [page.last("joined")["text"] for page in pages]
    assert names == ["../../x", "a 1.0 End {}", "Hunter 2", "<img src=x><img src="]
    assert "nickname" in arena.join(" \u200b ").last("refused")["text"]
    pages[0].say("chat", text='\r\n0.1 Score {"killer": "Hunter", "victim": "Hunter 2"}\x1b[2J')
    arena.play(3)
    match = arena.recording()
    assert (match.players, match.kills, match.warnings) == (("Hunter", *names), (), ())
    assert [event.text[:9] for event in match.events if event.kind == "chat"] == ["0.1 Score"]
    logs = sorted(path.name for path in tmp_path.rglob("*.plog"))
    assert logs == [f"player-{number}.plog" for number in range(1, 6)]


def test_chat_messages_visitors_and_names_are_capped(tmp_path):
    arena = Arena(tmp_path)
    for number in range(room.MOST_NAMES - 1):
        passer = arena.join(f"passer {number}")
        arena.room.tick()
        arena.room.leave(passer.visitor, hold=False)
        arena.room.tick()
    ada = arena.join("Ada")
    for _ in range(20):
        ada.say("chat", text="x" * 1000)
    arena.play(2)
    assert [len(line["text"]) for line in ada.news("chat")] == [200] * 5
    assert "one line a second" in ada.last("notice")["text"]
    assert "too many players" in arena.join("One more").last("refused")["text"]
    for _ in range(1000):
        ada.hold(0)
    assert ada.closed == (room.REFUSED, "Too many messages: the limit is 120 a second.")
    assert [bool(Page(arena).closed) for _ in range(20)] == [False] * 19 + [True]


def test_a_page_that_takes_nothing_is_dropped_and_its_backlog_is_bounded():
    async def flood():
        outbox = web.Outbox()
        for _ in range(web.BACKLOG):
            outbox.send("state")
        assert not outbox.goodbye.done()
        outbox.send("state")
        return outbox.goodbye.result()

    assert asyncio.run(flood()) == (room.AWAY, "Your connection fell too far behind.")


junk = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.lists(st.integers())
)
# Control characters, invisible ones and odd spaces, in lines short and long.
lines = st.builds(str.__mul__, st.text("aé <\n\t\0\x1b\xa0\u200b\u202e"), st.integers(1, 99))
FIELDS = {
    "input": {"keys": st.integers(-2, 34), "aim": st.none() | st.floats(-400, 400)},
    "join": {"name": lines, "key": st.text(max_size=3)},
    "chat": {"text": lines},
}


@pytest.mark.parametrize("kind", FIELDS)
@quick
@given(data=st.data())
def test_any_message_is_refused_or_safe(kind, data):
    message = data.draw(st.fixed_dictionaries({"type": st.just(kind), **FIELDS[kind]}))
    if data.draw(st.booleans()):
        message[data.draw(st.sampled_from(sorted(FIELDS[kind])))] = data.draw(junk)
    try:
        parsed = messages.parse(json.dumps(message))
    except messages.BadMessage:
        reject()  # Only accepted messages count as examples, so the test fails if there are none.
    if kind == "input":
        assert 0 <= parsed.keys < 32
        assert abs(parsed.aim or 0) <= 360
    elif kind == "join":
        assert parsed.name.isprintable() and len(parsed.name) <= 20
        assert isinstance(parsed.key, str) and parsed.key
    else:
        assert parsed.text.isprintable() and len(parsed.text) <= 200


@quick
@given(st.fixed_dictionaries({"type": junk}) | junk)
def test_anything_but_the_three_messages_is_refused(message):
    with pytest.raises(messages.BadMessage):
        messages.parse(json.dumps(message))
