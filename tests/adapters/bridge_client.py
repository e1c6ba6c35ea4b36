"""A counter that speaks the bridge protocol, and misbehaves as its options say.

`at` is the count at which it does `act`, or sends `line` in place of its reply.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time

options = json.loads(os.environ["BREAKPLAY_OPTIONS"])
token, requests, replies = os.environ["BREAKPLAY_TOKEN"], sys.stdin, sys.stdout
address = "127.0.0.1", int(os.environ["BREAKPLAY_PORT"])
if options.get("stranger"):
    stranger = socket.create_connection(address)
    stranger.sendall(b'wrong {"protocol": 1, "actions": ["stranger"]}\n')
if options.get("socket"):
    connection = socket.create_connection(address)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    requests, replies = connection.makefile("r"), connection.makefile("w")
if options.get("child"):
    subprocess.Popen(["sleep", "600"])


def send(text, end="\n"):
    if options.get("noisy"):
        print('{"id": 1, "state": {"x": -1}}\n' + "é" * 70_000, file=sys.stderr)
        sys.stdout.buffer.write(b'{"id": 1, "state": {"x": -1}}\n\xff\0' + b"-" * 70_000)
        sys.stdout.buffer.flush()
    print(token, text if isinstance(text, str) else json.dumps(text), file=replies, end=end)
    replies.flush()


def misbehave(act):
    print("last words", file=sys.stderr, flush=True)
    if act == "long":
        send('{"state": "' + "a" * (17 << 20), end="")
    if act in ("unfinished", "cut"):
        send('{"id": 2, "sta', end="")
    if act in ("exit", "cut"):
        os._exit(3)
    if act == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(600)


if options.get("at") == "start":
    misbehave(options["act"])
send(options.get("hello", {"protocol": 1, "actions": ["stay", "add"], "can": ["save", "frame"]}))
for request in map(json.loads, requests):
    reply = {"id": request["id"]}
    if request["do"] == "reset":
        x = 0
        send({**reply, "state": {"x": x}})
    elif request["do"] == "save":
        send({**reply, "saved": [x, "p" * options.get("padding", 0)]})
    elif request["do"] == "restore":
        x = request["saved"][0]
        send(reply)
    elif request["do"] == "frame":
        send({**reply, **options.get("frame", {"width": 1, "height": 1, "rgb": "AQID"})})
    for action in request.get("actions", []):
        x += action == 1
        if x == options.get("at") and "act" in options:
            misbehave(options["act"])
        state = {"x": x}
        if options.get("tell"):
            state |= {"action": action, "batch": len(request["actions"]), "pid": os.getpid()}
        done = x == options.get("end")
        send(options["line"] if x == options.get("at") else {**reply, "state": state, "done": done})
        if done:
            break
