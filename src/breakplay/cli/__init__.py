"""Arguments in, one library call, output."""

import sys

from breakplay.cli.failure import internal_error


def main() -> None:
    try:
        # Every worker imports this module again, and has no use for the parser.
        from breakplay.cli.commands import run

        status = run()
    except KeyboardInterrupt:
        status = 130
    except BaseException as error:
        status = internal_error(error, sys.argv[1:])
    raise SystemExit(status)
