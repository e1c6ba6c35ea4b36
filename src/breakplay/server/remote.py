"""Push matches to a collector, list them and fetch them."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from breakplay.errors import BreakplayError, explaining
from breakplay.ghosts.matches.loading import find_matches, is_match, is_recording, load_match
from breakplay.ghosts.matches.logfiles import is_being_recorded
from breakplay.ghosts.matches.model import MatchSummary, summarise
from breakplay.server import archive, serving
from breakplay.server.archive import Refused

if TYPE_CHECKING:
    from breakplay.server.client import CollectorClient

RETRIES = 10
_LARGEST_LIST = 64 << 20


@dataclass(frozen=True)
class Transfer:
    folder: Path
    """Where the match is on this machine, or would have been."""
    status: Literal["new", "repeat", "skipped", "failed"]
    id: str | None = None
    reason: str | None = None


class TransferError(BreakplayError):
    """Some matches did not get through. `transfers` says how each one fared."""

    def __init__(self, message: str, transfers: list[Transfer]) -> None:
        super().__init__(message)
        self.transfers = transfers


class _Listing(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    matches: list[MatchSummary]


def _ignore(line: str) -> None:
    pass


def push_matches(
    paths: Iterable[str | Path] | str | Path,
    url: str,
    secret: str | None = None,
    *,
    retries: int = RETRIES,
    on_retry: Callable[[str], None] = _ignore,
) -> list[Transfer]:
    """Upload the recordings at or under `paths`. They stay on disk, whatever happens.

    `secret` defaults to the variable BREAKPLAY_SECRET. A match that is refused does not hold up
    the others; then, as after any failure, `TransferError` names the cause.
    """
    folders = find_matches(paths)
    with _connect(url, secret, retries, on_retry) as client:
        return _each([(folder, partial(_push, client, folder)) for folder in folders])


def list_matches(
    source: str | Path,
    secret: str | None = None,
    *,
    columns: str | Path | None = None,
    retries: int = 0,
) -> list[MatchSummary]:
    """The matches on a collector, given its address, or at or under a folder."""
    if isinstance(source, str) and "://" in source:
        with _connect(source, secret, retries, _ignore) as client:
            return client.retrying(partial(_list, client))
    return [_summary(folder, columns) for folder in find_matches(source, required=False)]


def fetch_matches(
    url: str,
    out: str | Path = "matches",
    secret: str | None = None,
    *,
    ids: Iterable[str] = (),
    max_mb: float = archive.LARGEST_MB,
    retries: int = RETRIES,
    on_retry: Callable[[str], None] = _ignore,
) -> list[Transfer]:
    """Download matches into `out`, each in a folder named by its id: all of them, or those whose
    ids start with `ids`. One that is already there, under any name, is a repeat."""
    out, largest = Path(out), archive.size_limit(max_mb)
    if out.is_file() or (out.is_dir() and is_match(out)):
        raise BreakplayError(f"{out} is a file or a match. Name a folder for matches with --out.")
    with _connect(url, secret, retries, on_retry) as client:
        listed = client.retrying(partial(_list, client))
        wanted = [_pick(listed, start) for start in ([ids] if isinstance(ids, str) else ids)]
        local = find_matches(out, required=False) if out.is_dir() else []
        here = {archive.id_of(folder): folder for folder in local}
        jobs = [
            (out / id, partial(_fetch, client, id, out, here.get(id), largest))
            for id in dict.fromkeys(wanted or [str(summary.id) for summary in listed])
        ]
        return _each(jobs)


def _connect(
    url: str, secret: str | None, retries: int, on_retry: Callable[[str], None]
) -> contextlib.closing[CollectorClient]:
    serving.require_extra("Reaching a collector")
    from breakplay.server.client import CollectorClient

    return contextlib.closing(CollectorClient(url, secret, retries, on_retry))


def _each(jobs: Sequence[tuple[Path, Callable[[], Transfer]]]) -> list[Transfer]:
    transfers, causes = [], []
    for done, (folder, job) in enumerate(jobs):
        try:
            transfers.append(job())
        except Refused as error:
            transfers.append(Transfer(folder, "failed", reason=str(error)))
            causes.append(f"{folder}: {error}")
        except BreakplayError as error:  # It would be the same for the rest.
            transfers += [Transfer(rest, "failed", reason=str(error)) for rest, _ in jobs[done:]]
            causes.append(str(error))
            break
    if causes:
        raise TransferError("\n".join(causes), transfers)
    return transfers


def _push(client: CollectorClient, folder: Path) -> Transfer:
    if not is_recording(folder):
        return Transfer(folder, "skipped", reason="A collector takes recordings, not CSV.")
    if is_being_recorded(folder):
        return Transfer(folder, "skipped", reason="It is still being recorded.")
    try:
        packed = archive.pack(folder)
    except BreakplayError as error:
        raise Refused(str(error)) from None
    id = packed.manifest.id

    def attempt() -> Transfer:
        with client.request("HEAD", f"/{id}") as response:
            if response.is_success and id in response.headers.get("etag", ""):
                return Transfer(folder, "repeat", id)
        with client.request("POST", body=packed.body) as response:
            answer = client.read_json(response, 1 << 16)
        # Any web server can say OK. Only a collector that has checked the files knows the id.
        if not isinstance(answer, dict) or answer.get("id") != id:
            raise client.stranger("it did not confirm the match")
        return Transfer(folder, "new" if answer.get("new") else "repeat", id)

    return client.retrying(attempt)


def _list(client: CollectorClient) -> list[MatchSummary]:
    with client.request("GET") as response:
        answer = client.read_json(response, _LARGEST_LIST)
    try:
        listed = _Listing.model_validate(answer).matches
    except ValidationError:
        raise client.stranger("its answer is not a list of matches") from None
    if not all(archive.ID.fullmatch(summary.id or "") for summary in listed):
        raise client.stranger("it lists a match whose id is not 20 hexadecimal digits")
    return [replace(summary, folder=None) for summary in listed]


def _summary(folder: Path, columns: str | Path | None) -> MatchSummary:
    try:
        return replace(summarise(load_match(folder, columns=columns)), folder=str(folder))
    except BreakplayError as error:
        return MatchSummary(folder.name, folder=str(folder), error=str(error))


def _pick(listed: list[MatchSummary], start: str) -> str:
    ids = {str(one.id) for one in listed if str(one.id).startswith(start) or one.name == start}
    if len(ids) != 1:
        count = f"{len(ids)} matches" if ids else "no match"
        raise BreakplayError(f'The collector has {count} with the name or id "{start}".')
    return ids.pop()


def _fetch(
    client: CollectorClient, id: str, out: Path, here: Path | None, largest: int
) -> Transfer:
    if here:
        return Transfer(here, "repeat", id)
    if (out / id).exists():
        raise Refused("This folder differs from the collector's match. Move it, and fetch again.")

    def attempt() -> Transfer:
        with archive.staging(out) as staged, client.request("GET", f"/{id}") as response:
            unpacker = archive.Unpacker(staged, largest)
            try:
                for chunk in response.iter_raw():
                    unpacker.feed(chunk)
                if unpacker.finish().id != id:
                    raise BreakplayError("The collector sent another match.")
            except archive.Garbled:
                raise
            except archive.TooLarge as error:
                raise Refused(f"{error} Raise --max-mb.") from None
            except BreakplayError as error:
                raise Refused(str(error)) from None
            archive.publish(staged, out / id)
        return Transfer(out / id, "new", id)

    with explaining(f"Cannot write in {out}"):
        return client.retrying(attempt)
