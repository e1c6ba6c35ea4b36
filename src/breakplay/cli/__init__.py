"""Arguments in, one library call, output."""


def main() -> None:
    try:
        # Every worker imports this module again, and has no use for the parser.
        from breakplay.cli.commands import run
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    raise SystemExit(run())
