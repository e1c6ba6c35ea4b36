"""The secret that a team shares with its collector. No message ever repeats it."""

from __future__ import annotations

import os

from breakplay.errors import BreakplayError

VARIABLE = "BREAKPLAY_SECRET"


def authorization(secret: str | None) -> bytes:
    """The value of the Authorization header, from `secret` or else the environment."""
    secret = (os.environ.get(VARIABLE, "") if secret is None else secret).strip()
    if not secret:
        raise BreakplayError(
            f"A collector needs a shared secret: set {VARIABLE}, or pass --secret. To make one:\n"
            '  python -c "import secrets; print(secrets.token_urlsafe())"'
        )
    if not secret.isprintable() or len(secret) > 1000:
        raise BreakplayError("The secret must be one line of at most 1,000 printable characters.")
    return b"Bearer " + secret.encode()
