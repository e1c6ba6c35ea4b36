"""Paths and secrets are taken out of text, and nothing else is."""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from breakplay.core.privacy import without_paths, without_secrets


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    (tmp_path / "my game" / ".git").mkdir(parents=True)
    return tmp_path / "my game" / "specs"


def test_each_kind_of_path_is_shortened_once(folder):
    for text, expected in {
        f"No such file: '{folder}/art/boss.png'": "No such file: 'art/boss.png'",
        f"in {folder}.": "in ..",
        f"{folder.parent}/game.py:3": "../game.py:3",
        f"{folder}-old/a": "../specs-old/a",
        f"at {(folder / 'a.js').as_uri()}:1": "at a.js:1",
        f"\x1b[31m{folder}/a": "\x1b[31ma",
        np.__file__: "numpy/__init__.py",
        os.__file__: "<python>/os.py",
        "/home/ada/saves/1": "~/saves/1",
        f"{tempfile.gettempdir()}/usr/bin": "<temp>/usr/bin",
        "(/usr/share/absent/font.ttf)": "(.../font.ttf)",
        repr("C:\\Users\\ada\\boss.png"): "'.../boss.png'",
    }.items():
        assert without_paths(text, folder) == expected == without_paths(expected, folder)
    assert sys.prefix not in without_paths(sys.executable, Path("/"))


@pytest.mark.parametrize(
    "text",
    ["1/2/3", "a / b", "GET /api/scores", "/root/Main/Player", "res://a/b.gd", "http://a/tmp/b.js"],
)
def test_what_only_looks_like_a_path_is_kept(folder, text):
    assert without_paths(text, folder) == text


def test_a_secret_is_hidden_however_it_is_quoted():
    secret = 'a"b\\c d/é'
    text = f"{secret} {secret!r} {json.dumps(secret)} ?key=a%22b%5Cc+d%2F%C3%A9"
    hidden = """<hidden> '<hidden>' "<hidden>" ?key=<hidden>"""
    assert without_secrets(text, ["", secret, "den"]) == hidden
    assert without_secrets(hidden, ["den"]) == hidden
