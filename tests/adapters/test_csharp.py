"""The C# client, compiled and run with mono."""

import base64
import io
import math
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from breakplay import load_spec
from breakplay.errors import EngineFault
from tests.adapters.bridge_support import blocks, found_shrunk_and_fixed, need, opened, replace_in
from tests.support import ROOT, hunt_here

LANDER = """
class Lander {
    public double Height = 50, Fuel, Speed;
    public Lander(int seed, double fuel) { Fuel = fuel; Speed = new System.Random(seed).Next(2); }
    public void Update(bool thrust, bool drop) {
        if (thrust && Fuel > 0) { Fuel -= drop ? 0.7 : 1; Speed += 0.1; }
        Height += Speed -= 0.05;
    }
}"""
EVERYTHING = """\
using System; using System.Collections.Generic; using System.Globalization; using Breakplay;
static class Program {
    static void Main() {
        var commas = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        commas.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = commas;
        int count = 0, loading = 0; string note = ""; Move move = null;
        var bridge = new Bridge {
            Actions = new[] { "stay", "throw" },
            OnReset = seed => { count = seed; loading = 3; note = Bridge.Option("note", ""); },
            IsReady = () => loading == 0,
            OnReport = report => {
                report["count"] = count; report["note"] = note; report.Reward = 0.5;
                report["odd"] = new Dictionary<string, object> {
                    { "day", DayOfWeek.Monday },
                    { "list", new object[] { 0.25f, 1e-20, 5L, null, double.NegativeInfinity } } };
                if (move != null) { report["buttons"] = move.Buttons; report["axes"] = move.Axes; }
            },
            Save = () => count + " " + note,
            Restore = text => { var p = text.Split(' '); count = int.Parse(p[0]); note = p[1]; },
            Frame = () => Convert.FromBase64String(Bridge.Option("png", "")),
        };
        if (Bridge.Option("legal", false)) bridge.Legal = () => new[] { 0 };
        else { bridge.Buttons = new[] { "a", "b" }; bridge.Axes = new[] { new Axis("x") }; }
        try {
            while ((move = bridge.Next()) != null) {
                Console.Write("noise");
                if (loading > 0) loading--; else count++;
                if (move.Action == 1) int.Parse("hat");
            }
        } catch (Exception error) { bridge.Crash(error); }
    }
}"""


def build(source, *more):
    """As the docs say, with the oldest C# that they promise."""
    need("mcs", "mono")
    for name in (clients := ["Breakplay.cs", *more]):
        client = [sys.executable, "-m", "breakplay.clients", name]
        (source.parent / name).write_bytes(subprocess.check_output(client))
    mcs = ["mcs", "-debug", "-langversion:6", "-warnaserror", source.name, *clients]
    subprocess.run(mcs, cwd=source.parent, check=True)


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("csharp")
    (folder / "All.cs").write_text(EVERYTHING)
    build(folder / "All.cs")
    return lambda **options: opened(folder, ["mono", "--debug", "All.exe"], options)


def test_values_moves_saves_and_pictures_cross_whole(everything):
    note, png = 'é"\\\n\t\0😀/,]', io.BytesIO()
    Image.new("RGB", (2, 1), (1, 2, 3)).save(png, "PNG")
    move = {"actions": 0, "buttons": np.array([0, 1]), "axes": np.array([-1e-7])}
    nested = {"a": [1, {"b": []}], "c": {}}
    with everything(
        nested=nested, note=note, png=base64.b64encode(png.getvalue()).decode()
    ) as game:
        assert game.reset(2**31 - 9)["count"] == 2**31 - 9
        saved = game.save()
        game.reset(0)
        game.restore(saved)
        state, reward, done = game.step(move)
        assert game.render().tolist() == [[[1, 2, 3]] * 2]
    odd = {"day": "Monday", "list": [0.25, 1e-20, 5, None, -math.inf]}
    moved = {"buttons": [False, True], "axes": [-1e-7]}
    assert state == {"count": 2**31 - 8, "note": note, "odd": odd, **moved}
    assert (reward, done) == (0.5, False)


def test_an_exception_is_a_crash_at_the_games_own_line(everything):
    with everything(legal=True) as game, pytest.raises(EngineFault) as raised:
        game.reset(0)
        assert game.legal_actions() == [0]
        game.step(1)
    assert (raised.value.cause, raised.value.where) == ("FormatException", "All.cs:29")


def test_the_unity_component_steps_through_a_pause_and_seeds_the_new_scene(tmp_path):
    """Against a stand-in for Unity's loop."""

    def step(buttons, axis=1):
        return game.step({"buttons": buttons, "axes": [axis]})[0]["x"]

    shutil.copy(ROOT / "tests/adapters/unity_stand_in.cs", tmp_path / "Game.cs")
    build(tmp_path / "Game.cs", "BreakplayUnity.cs")
    with opened(tmp_path, ["mono", "--debug", "Game.exe"]) as game:
        first = game.reset(1)
        assert [step([0, 0]), step([1, 0]), step([1, 0]), step([0, 0])] == [2, 3, 3, 3]
        assert game.reset(1) == first != game.reset(2)
        assert step([0, 0], 0.5) == 1
        with pytest.raises(EngineFault, match="FormatException"):
            step([0, 1])


def test_the_glue_in_the_docs_is_short_and_connects_a_game(tmp_path):
    glue = blocks("csharp.md", "csharp")[0]
    assert len(glue.splitlines()) <= 30
    (tmp_path / "Lander.cs").write_text(glue + LANDER)
    (tmp_path / "lander.toml").write_text(
        blocks("csharp.md", "toml")[0] + "[search]\nshrink_runs = 0\n"
    )
    build(tmp_path / "Lander.cs")
    (finding,) = hunt_here(load_spec(tmp_path / "lander.toml"), tmp_path).findings
    assert finding.hits == finding.runs


def test_the_duels_fault_is_found_shrunk_and_fixed(tmp_path):
    def patch():
        replace_in(tmp_path / "Duel.cs", "Cooldown = 2;", "Cooldown = Math.Max(Cooldown, 2);")
        build(tmp_path / "Duel.cs")

    shutil.copytree(ROOT / "examples/csharp", tmp_path, dirs_exist_ok=True)
    build(tmp_path / "Duel.cs")
    finding = found_shrunk_and_fixed(tmp_path / "duel.toml", patch, shrink_runs=500)
    assert 2 in finding.actions  # "swap"
