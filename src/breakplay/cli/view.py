"""The view command."""

from __future__ import annotations

from pathlib import Path

from breakplay.cli import display


def view(
    matches: list[Path],
    /,
    *,
    out: Path | None = None,
    columns: Path | None = None,
    port: int = 0,
    json: bool = False,
) -> int:
    """Watch recorded matches in a browser.

    Parameters
    ----------
    matches
        Matches, or folders of them.
    out
        Write this HTML file, which needs no server or network, and exit.
    columns
        A TOML file that maps the column names and units of CSV matches.
    port
        Where to serve, on this machine only. 0 takes a free port.
    json
        Print one JSON object.
    """
    if out is None:
        from breakplay.server.viewer import run_viewer

        def announce(url: str, names: list[str]) -> None:
            text = f"Watch {_counted(len(names))} at {url}\nPress Ctrl+C to stop."
            menu = [{"name": name} for name in names]
            display.show({"url": url, "matches": menu} if json else text)

        run_viewer(matches, port=port, columns=columns, on_ready=announce)
        return 0

    from breakplay.report.viewer import write_viewer

    summaries = write_viewer(matches, out, columns=columns)
    for summary in summaries:
        for problem in summary.get("warnings", [summary.get("error")]):
            display.say(f"{summary['name']}: {problem}", error=True)
    opened = sum("error" not in summary for summary in summaries)
    text = f"Wrote {_counted(opened)} to {out}"
    display.show({"page": out, "matches": summaries} if json else text)
    return 0


def _counted(matches: int) -> str:
    return "1 match" if matches == 1 else f"{matches:,} matches"
