"""Saving a remote file in the home, and checking what arrived."""

from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files.hashes import sha256_of
from gputrace.files.origin import check_file_type
from gputrace.files.remote import Remote, RemoteFile, WrongFile, session
from gputrace.home.layout import Home
from gputrace.progress import byte_progress, say, size_text


def download(remote: Remote, home: Home) -> Path:
    """The file in the home's downloads, going on from whatever an earlier try left there."""
    target = remote.local_copy(home)
    if target.exists():
        return target
    home.downloads.mkdir(parents=True, exist_ok=True)
    part = target.with_suffix(".part")
    say(f"Downloading {remote.name} ({size_text(remote.size) if remote.size else 'size unknown'})")
    try:
        with (
            session() as http,
            RemoteFile(remote, http) as source,
            part.open("ab") as file,
            byte_progress(remote.name, remote.size, source.seek(file.tell())) as advance,
        ):
            while block := source.read(1 << 20):
                advance(file.write(block))
                file.flush()
        _check(remote, part)
    except WrongFile:
        part.unlink()
        raise
    return part.replace(target)


def _check(remote: Remote, part: Path) -> None:
    try:
        with part.open("rb") as file:
            check_file_type(file.read(512), remote.url)
    except GputraceError as error:
        raise WrongFile(str(error)) from None
    if remote.sha256 and (found := sha256_of(part)) != remote.sha256:
        raise WrongFile(
            f"{remote.url} has the wrong checksum: SHA-256 {found}, expected {remote.sha256}. "
            "Run the command again; if the publisher changed the file, give it to --from."
        )
