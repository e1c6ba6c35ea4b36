"""Settings from the environment. Nothing here connects to anything but loopback."""

import os
import socket
import sys
import threading

import pytest

from breakplay import list_matches, run_arena
from breakplay.errors import BreakplayError
from breakplay.server.client import CollectorClient

ELSEWHERE = "https://collector.invalid"


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith("SSL"):
            monkeypatch.delenv(name)
    monkeypatch.setitem(sys.modules, "socksio", None)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HTTPS_PROXY", "ftp://ann:hunter2@127.0.0.1:1"),
        ("HTTPS_PROXY", "http://ann:hunter2/@127.0.0.1:1"),
        ("HTTP_PROXY", "http://[::1"),
        ("ALL_PROXY", "socks://127.0.0.1:1"),
        ("ALL_PROXY", "socks5://ann:hunter2@127.0.0.1:1"),
        ("NO_PROXY", "http://localhost:port"),
        ("SSL_CERT_FILE", "missing.pem"),
        ("SSL_CERT_FILE", __file__),
        ("SSL_CERT_FILE", "."),
        ("SSLKEYLOGFILE", "missing/keys.log"),
    ],
)
def test_a_setting_that_cannot_be_used_is_named_without_its_password(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(BreakplayError, match=name) as refusal:
        CollectorClient(ELSEWHERE, "secret", 0, print)  # It connects at its first request.
    assert "hunter2" not in str(refusal.value)


def test_the_arena_says_so_before_a_match(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    with pytest.raises(BreakplayError, match="SSL_CERT_FILE"):
        run_arena(tmp_path, headless=True, collector="https://127.0.0.1:1", secret="secret")
    assert not list(tmp_path.iterdir())


def test_a_proxy_name_that_cannot_be_encoded_is_explained(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0..1:1")
    with pytest.raises(BreakplayError, match="HTTPS_PROXY"):
        list_matches(ELSEWHERE, "secret")


def test_a_proxy_that_refuses_is_reported(monkeypatch):
    def refuse():
        with listener.accept()[0] as client:
            client.recv(4096)
            client.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=refuse, daemon=True).start()
        with pytest.raises(BreakplayError, match="407 Proxy"):
            list_matches(ELSEWHERE, "secret")


def test_a_collector_on_this_machine_needs_none_of_them(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:1")
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    link = CollectorClient("http://127.0.0.1:1", "secret", 0, print)
    assert link.url == "http://127.0.0.1:1"
    link.close()
