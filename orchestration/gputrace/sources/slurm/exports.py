"""Finds the export files that a request names, and the clusters in their Cluster column."""

import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gputrace.errors import GputraceError, UsageError
from gputrace.files import origin
from gputrace.files.hashes import content_hashes, sha256_of
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.source import STDIN, Request
from gputrace.progress import say, warn
from gputrace.project import fingerprint
from gputrace.sources.slurm import files
from gputrace.sources.slurm.facts import Facts, facts_of
from gputrace.sources.slurm.stored import INVENTORY, SCHEDULER_TABLES, SIDE_INPUTS
from gputrace.sources.slurm.versions import base_of


@dataclass(frozen=True)
class Export:
    file: Any  # a path, or a remote file
    facts: Facts  # what is known before the file is read


def find_exports(request: Request, home: Home, stored: list[Partition]) -> list[Export]:
    place, has_columns = str(request.origin), "columns" in request.options
    if request.is_remote:
        from gputrace.files.remote import probe

        remote = probe(place)
        return [Export(remote, Facts(path=remote.name, digest=fingerprint(remote.url, remote.size, remote.version)))]
    if place == STDIN:
        return [_from_stdin(home, may_be_empty=has_columns)]
    path = existing(place, "--from", may_be_empty=has_columns)
    paths = [path]
    if path.is_dir():
        given = [Path(request.options[name]) for name in SIDE_INPUTS.values() if name in request.options]
        # A refresh names no other input, and should not warn each night of those that the home has loaded.
        given += [home.root / facts_of(p).path for p in stored if p.tables.keys() & {INVENTORY, *SCHEDULER_TABLES}]
        paths, notes = files.exports_in(path, has_columns, [other for other in given if not path.is_relative_to(other)])
        if not paths:
            raise GputraceError(f"{path} holds no sacct export. {files.passed_over(notes)}")
        if notes:
            warn(f"slurm: {files.passed_over(notes)}")
    digests = zip(paths, content_hashes(paths, home), strict=True)
    return [Export(file, Facts(path=stored_path(file, home), digest=digest)) for file, digest in digests]


def stored_path(file: Path, home: Home) -> str:
    """A path inside the home is kept relative to it, so that it moves with the home."""
    return str(file.relative_to(home.root) if file.is_relative_to(home.root) else file)


def stated_clusters(export: Export, request: Request, stored: list[Partition]) -> list[str]:
    """Return the names in the Cluster column. This reads the file, unless the home already has the same one."""
    split = [partition for partition in stored if facts_of(partition).clusters]
    for facts in map(facts_of, split):
        if facts.digest == export.facts.digest:
            return facts.clusters
    from gputrace.sources.slurm.read.export import clusters_in

    base = base_of(export.file, export.facts.path, split)
    known = facts_of(base.partitions[0]).clusters if base.lines else []
    clusters = clusters_in(export.file, files.column_names(request.options.get("columns")), base.lines, known)
    if not clusters:
        warn(f"slurm: {export.file.name} has no rows, so it names no cluster and is not loaded.")
    return clusters


def existing(place: str, flag: str, *, may_be_empty: bool = False) -> Path:
    if not Path(place).exists():
        raise GputraceError(f"{place} does not exist. Check the path given to {flag}.")
    path = origin.existing(place)
    if path.is_file() and not (path.stat().st_size or may_be_empty):
        raise GputraceError(f"{path} is empty. Write it again.")
    return path


def _from_stdin(home: Home, *, may_be_empty: bool) -> Export:
    """Save the input to a file that only its owner can read, in the folder that is emptied when the build ends."""
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("--from - reads an export from a pipe, as in `sacct ... | gputrace build slurm --from -`.")
    home.scratch.mkdir(exist_ok=True)
    saved = Path(tempfile.mkdtemp(dir=home.scratch), "stdin")
    with saved.open("wb") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    if not (saved.stat().st_size or may_be_empty):
        raise GputraceError("Standard input is empty. Check that the command before the pipe succeeded.")
    digest = sha256_of(saved)
    saved = saved.rename(saved.with_name(f"stdin-{digest[:8]}"))
    say(f"slurm: this export is called {saved.name}.")
    return Export(saved, Facts(path=saved.name, digest=digest))
