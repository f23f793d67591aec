"""Where an export goes. Files are written beside their place and renamed, so none is ever seen half-written."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gputrace.errors import UsageError
from gputrace.home.layout import Home, flush_to_disk
from gputrace.home.permissions import narrow_like

NOTE_NAME = "SYNTHETIC.txt"
SYNTHETIC_NOTE = "Exported by gputrace from a warehouse that holds SYNTHETIC data. It describes no real cluster."
HOME_FOLDERS = ("lake", "downloads", "logs", "inbox", "dagster", "samples")
HOME_SUFFIXES = (".json", ".duckdb", ".wal", ".salt", "site.yml")


def checked(out: Path, home: Home, *, is_folder: bool) -> Path:
    """`out` with links followed, unless it is the wrong kind of thing or belongs to a home."""
    path = out.expanduser().resolve()
    if path.exists() and not (path.is_dir() if is_folder else path.is_file()):
        wanted = "a folder" if is_folder else "a regular file"
        raise UsageError(f"{out} is not {wanted}, which this format needs. Choose another --out.")
    for folder in path.parents:
        if folder == home.root or ((folder / "home.json").exists() and Home(folder).lake.exists()):
            top = path.relative_to(folder).parts[0].lower()
            if top in HOME_FOLDERS or top.startswith(".") or top.endswith(HOME_SUFFIXES):
                raise UsageError(f"{out} is part of a gputrace home. Choose another --out, such as {folder}/exports.")
    return path


@contextmanager
def workspace(folder: Path) -> Iterator[Path]:
    """A hidden folder inside `folder`, and so on its file system, that is gone afterwards."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".gputrace-export-", dir=folder) as name:
            yield Path(name)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def write_texts(folder: Path, texts: Mapping[str, str]) -> list[Path]:
    """Write each text to the file of its name. A link of that name is replaced, and never followed."""
    with workspace(folder) as staged:
        for name, text in texts.items():
            (staged / name).write_text(text, encoding="utf-8")
            narrow_like(staged / name, folder / name)
        return [(staged / name).replace(folder / name) for name in texts]


def deliver(files: list[Path], staged: Path, folder: Path, note: Path, *, needs_note: bool) -> list[Path]:
    """Move finished files from `staged` to `folder`. The note comes first and an outdated one goes last."""
    if needs_note:
        note.write_text(SYNTHETIC_NOTE + "\n")
    delivered = []
    for file in files:
        flush_to_disk(file)
        target = folder / file.relative_to(staged)
        target.parent.mkdir(parents=True, exist_ok=True)
        narrow_like(file, target)
        delivered.append(file.replace(target))
    if not needs_note and note.is_file() and note.read_bytes().strip() == SYNTHETIC_NOTE.encode():
        note.unlink()
    return delivered
