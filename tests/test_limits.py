"""Oversized and deeply nested files are refused quickly, and in little memory.

Each is opened in a process of its own, whose address space may grow by `ROOM` and no more. The
time is that process's CPU time, which a loaded machine hardly changes. `-s` prints the figures.
"""

import gzip
import json
import multiprocessing
import random
import sys
import time
import tomllib

import psutil
import pytest
from hypothesis import given, strategies as st

from breakplay import BreakplayError, load_finding, load_match, load_spec
from breakplay.core.shapes import json_excess, toml_too_deep
from breakplay.exploits.findings.project import spec_of
from tests.ghosts.matches.builders import record_duel
from tests.support import ROOT, quick, run

MIB = 1 << 20
ROOM = 256 * MIB
SPEC = '[game]\nbundled = "tanks"\n[target]\nunwanted = "done"\nsteps = 5\n'
FINDING = (ROOT / "tests/fixtures/finding-v1.json").read_text()
TRACKS = b"time,player,x,y\n0,a,1,1\n"


def nested(depth, left="[", right="]"):
    return left * depth + "0" + right * depth


def keys(count, line="k{} = 1\n"):
    return "".join(map(line.format, range(count)))


def hollow(size, start=b""):
    """A file that is long, and takes no room on the disk."""

    def write(path):
        with path.open("wb") as file:
            file.write(start)
            file.truncate(size)

    return write


def finding(key, text):
    return json.dumps(json.loads(FINDING) | {key: "HERE"}).replace('"HERE"', text)


def bomb(part, megabytes, start=TRACKS):
    return gzip.compress(start) + gzip.compress(part * (MIB // len(part))) * megabytes


def padded_bomb():
    """Its start does not compress, so that the whole has the ratio of real data."""
    noise = random.Random(0).randbytes(3 * MIB).hex("\n", 20).encode()
    return bomb(b"0,a,1,1\n", 600, TRACKS + noise)


def many_large_logs(path):
    joins = keys(21, '0.0 PlayerJoin {{"name": "p{0}", "log": "player-1{0}.plog"}}\n')
    path.write_text('0.0 Host {"name": "h", "seed": 1}\n' + joins)
    for number in range(21):
        hollow(255 * MIB)(path.with_name(f"player-1{number}.plog"))


def header(settings):
    return f'{{"format": "breakplay-match", "version": 1, "rate": 8, "settings": {settings}}}'


DOTS = "a." * 30_000 + "a"
# The file, what it holds, and words of the refusal.
CASES = {
    "spec: 8 GiB": ("a.toml", hollow(8 << 30), "64 KiB"),
    "spec: arrays": ("a.toml", lambda: f"a = {nested(30_000)}", "nested"),
    "spec: tables": ("a.toml", lambda: f"a = {nested(15_000, '{a=', '}')}", "nested"),
    "spec: dotted key": ("a.toml", lambda: f"{DOTS} = 1", "nested"),
    "spec: dotted key after =": ("a.toml", lambda: f'"=".{DOTS} = 1', "nested"),
    "spec: dotted key inline": ("a.toml", lambda: f"a = {{ {DOTS} = 1 }}", "nested"),
    "spec: keys in a deep table": ("a.toml", lambda: f"[{DOTS[-1999:]}]\n{keys(6000)}", "nested"),
    "spec: open quotes": ("a.toml", lambda: 'a = "' + '\\"' * 32_000, "not valid TOML"),
    "spec: unknown keys": ("a.toml", lambda: SPEC + keys(6000), "unknown key"),
    "spec: brackets": ("a.toml", lambda: SPEC + f'near = "{nested(900, "(", ")")}"', "cannot read"),
    "spec: signs": ("a.toml", lambda: SPEC + f'near = "{"-" * 1900}1"', "nested"),
    "spec: long number": ("a.toml", lambda: SPEC + "rate = " + "9" * 60_000, "not valid TOML"),
    "finding: 8 GiB": ("a.json", hollow(8 << 30), "limit"),
    "finding: brackets": ("a.json", lambda: nested(8_000_000), "nested"),
    "finding: deep action": ("a.json", lambda: finding("actions", nested(400)), "nested"),
    "finding: deep group": (
        "a.json",
        lambda: finding("group", nested(400, '{"a":', "}")),
        "nested",
    ),
    "finding: lists": ("a.json", lambda: finding("actions", f"[{'[],' * 5_000_000}0]"), "limit"),
    "finding: numbers": ("a.json", lambda: finding("actions", f"[{'0.5,' * 4_000_000}0]"), "limit"),
    "finding: steps": ("a.json", lambda: finding("actions", f"[{'0,' * 900_000}0]"), "at most"),
    "finding: indices": ("a.json", lambda: finding("indices", f"[{'{},' * 99_999}0]"), "damaged"),
    "finding: trace": (
        "a.json",
        lambda: finding("trace", "{" + keys(450_000, '"{}":0,') + '"a":0}'),
        "damaged",
    ),
    "finding: spec": (
        "a.json",
        lambda: finding("spec", "{" + keys(450_000, '"{}":0,') + '"a":0}'),
        "limit",
    ),
    "arena: 8 GiB header": ("header.json", hollow(8 << 30), "limit"),
    "arena: brackets in the header": ("header.json", lambda: nested(2_000_000), "nested"),
    "arena: deep settings": ("header.json", lambda: header(nested(400, '{"a":', "}")), "nested"),
    "arena: 8 GiB game log": ("game.log", hollow(8 << 30), "limit"),
    "arena: long line": ("game.log", hollow(63 * MIB), "line 1"),
    "arena: empty lines": ("game.log", lambda: b"\n" * (63 * MIB), "empty"),
    "arena: short lines": ("game.log", lambda: b"ab\n" * (20 * MIB), "line 1"),
    "arena: deep entry": ("game.log", lambda: f'0 Host {{"a": {nested(60_000)}}}\n', "line 1"),
    "arena: 8 GiB player log": ("player-2.plog", hollow(8 << 30), "limit"),
    "arena: many large logs": ("game.log", many_large_logs, "limit"),
    "csv: 8 GiB": ("tracks.csv", hollow(8 << 30, TRACKS), "limit"),
    "csv: long line": ("tracks.csv", hollow(500 * MIB, TRACKS), "limit"),
    "csv: wide": ("tracks.csv", lambda: (keys(9000, "c{},") + "\n") * 100, "column"),
    "csv: bomb of zeros": ("tracks.csv.gz", lambda: bomb(b"\0", 8000), "limit"),
    "csv: bomb of rows": ("tracks.csv.gz", lambda: bomb(b"0,a,1,1\n", 8000), "limit"),
    "csv: small bomb": ("tracks.csv.gz", lambda: bomb(b"0,a,1,1\n", 500), "limit"),
    "csv: padded bomb": ("tracks.csv.gz", padded_bomb, "limit"),
    "csv: bomb of events": ("events.csv.gz", lambda: bomb(b"\n", 8000), "limit"),
    "csv: 8 GiB columns": ("columns.toml", hollow(8 << 30), "limit"),
    "csv: dotted column": ("columns.toml", lambda: f"{DOTS} = 1", "nested"),
    "csv: unknown columns": ("columns.toml", lambda: "[tracks]\n" + keys(6000), "unknown key"),
}


def build(case, folder):
    """The call that opens the case, and the path to give it."""
    kind, (name, content, _) = case.partition(":")[0], CASES[case]
    if kind == "arena":
        record_duel(folder)
    elif kind == "csv":
        for stem, text in (("tracks", TRACKS), ("events", b"time,kind,actor\n")):
            if not name.startswith(stem):
                (folder / f"{stem}.csv").write_bytes(text)
    if content.__code__.co_argcount:
        content(folder / name)
    else:
        data = content()
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    calls = {"spec": load_spec, "finding": load_finding_and_spec}
    return (calls[kind], folder / name) if kind in calls else (load_match, folder)


def load_finding_and_spec(path):
    return spec_of(load_finding(path))


def attempt(call, path, pipe):
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + ROOM,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    began = time.process_time()
    try:
        call(path)
        refusal = "It was not refused."
    except BreakplayError as error:
        refusal = str(error)
    pipe.send((refusal, time.process_time() - began))


@pytest.fixture(scope="module")
def processes():
    """Forked from a small server that has imported breakplay, and holds none of the cases."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["tests.test_limits", "breakplay.ghosts.matches.telemetry.reading"]
    )
    return context


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
@pytest.mark.parametrize("case", CASES)
def test_it_is_refused_within_a_second_under_a_memory_cap(tmp_path, processes, case):
    ours, theirs = processes.Pipe()
    process = processes.Process(target=attempt, args=(*build(case, tmp_path), theirs))
    process.start()
    theirs.close()
    try:
        assert ours.poll(30), "A parser that runs out of memory can hang."
        refusal, seconds = ours.recv()
    finally:
        process.kill()
        process.join()
        for file in tmp_path.iterdir():
            file.unlink()
    print(f"{case}: {seconds:.3f} s")
    assert CASES[case][2] in refusal.replace(str(tmp_path), "")
    assert len(refusal) < 20_000
    assert seconds < 1


@pytest.mark.parametrize(
    ("case", "command"),
    [("spec: arrays", "check"), ("finding: deep action", "recheck"), ("csv: small bomb", "ghost")],
)
def test_a_command_calls_it_bad_input(tmp_path, case, command):
    done = run(command, build(case, tmp_path)[1], "--json", cwd=tmp_path)
    assert done.status == 2
    assert CASES[case][2] in json.loads(done.out)["error"]


awkward = st.text(st.sampled_from("[]{}\"'\\,:.#=\n a\u00e9"), max_size=40)
documents = st.recursive(
    awkward | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward, inner, max_size=3),
    max_leaves=8,
)


def depth(value):
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


@quick
@given(documents, st.integers(1, 3))
def test_the_depth_of_json_is_measured_whatever_its_text_holds(value, limit):
    excess = json_excess(json.dumps(value, ensure_ascii=False).encode(), limit)
    assert bool(excess) == (depth(value) > limit)


@quick
@given(awkward, st.integers(1, 6))
def test_only_the_dots_of_keys_count_in_toml(text, parts):
    text += "." * 9
    plain = text.replace("'", "")
    key = ".".join([json.dumps(text)] * parts)
    source = f"a = '''{plain}'''\nb = [0.5, 0.5, 0.5, 0.5] # .........\n{key} = {json.dumps(text)}"
    assert depth(tomllib.loads(source)) == max(parts, 2)
    assert toml_too_deep(source, 3) == (parts > 3)
