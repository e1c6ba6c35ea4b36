"""A kitchen with one planted fault, and every part of the bridge protocol. It imports no breakplay.

A pie takes two eggs and sells for what they cost, so nobody should get rich.
"""

import base64
import json
import os
import sys

ACTIONS = ["wait", "buy egg", "sell egg", "bake", "cancel", "sell pie"]
OPTIONS = json.loads(os.environ["BREAKPLAY_OPTIONS"])


def reset(seed):
    return {"coins": OPTIONS.get("coins", 6), "eggs": 0, "oven": 0, "pies": 0, "dice": seed}


def legal(game):
    enabled = [True, game["coins"] >= 2, game["eggs"], game["eggs"] >= 2 and not game["oven"]]
    return [n for n, on in enumerate([*enabled, game["oven"], game["pies"]]) if on]


def step(game, action):
    game["dice"] = (game["dice"] * 48271 + 11) % 2147483647
    match ACTIONS[action]:
        case "buy egg":
            game.update(coins=game["coins"] - 2, eggs=game["eggs"] + 1)
        case "sell egg":
            game.update(coins=game["coins"] + 2, eggs=game["eggs"] - 1)
        case "sell pie":
            game.update(coins=game["coins"] + 4, pies=game["pies"] - 1)
        case "bake":
            game.update(eggs=game["eggs"] - 2, oven=4)
    if game["oven"]:
        game["oven"] -= 1
        game["pies"] += not game["oven"] and game["dice"] % 50 > 0  # One in fifty burns.
    if ACTIONS[action] == "cancel":  # The fault: the pie may have just come out.
        game.update(eggs=game["eggs"] + 2, oven=0)


def picture(game):
    """A bar each for coins, eggs, the oven and pies."""
    colours = {"coins": b"\xe0\xb0\x20", "eggs": b"\xf0\xf0\xe0", "oven": b"\xd0\x50\x30"}
    rows = b""
    for name, colour in {**colours, "pies": b"\x90\x60\x30"}.items():
        rows += (colour * 8 * min(game[name], 20)).ljust(3 * 160, b"\x20") * 20
    return {"width": 160, "height": 80, "rgb": base64.b64encode(rows).decode()}


def send(**message):
    print(os.environ["BREAKPLAY_TOKEN"], json.dumps(message), flush=True)


def report(request, game):
    state = {name: value for name, value in game.items() if name != "dice"}
    send(id=request["id"], state=state, legal=legal(game))


send(protocol=1, actions=ACTIONS, steps_per_second=1, can=["frame", "legal", "save"])
for request in map(json.loads, sys.stdin):
    match request["do"]:
        case "reset":
            game = reset(request["seed"])
            report(request, game)
        case "step":
            for action in request["actions"]:
                step(game, action)
                report(request, game)
        case "frame":
            send(id=request["id"], **picture(game))
        case "save":
            send(id=request["id"], saved=game)
        case "restore":
            game = request["saved"]
            send(id=request["id"])
