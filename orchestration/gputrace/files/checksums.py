"""The checksums of the lake's files, and the damage that they show."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gputrace.files.hashes import content_hashes, sha256_of
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home, write_text

CHECKSUMS = "SHA256SUMS"  # in each partition's folder, as `sha256sum` writes it
NOT_WHOLE = "0" * 64


@dataclass(frozen=True)
class Damage:
    partition: Partition
    path: Path

    def __str__(self) -> str:
        problem = "is damaged: it does not match its checksum" if self.path.exists() else "is missing from the lake"
        return f"{self.path} {problem}."


def write_checksums(folder: Path, unreadable: Iterable[Path] = ()) -> None:
    sums = {file: sha256_of(file) for file in sorted(folder.glob("*.parquet"))} | dict.fromkeys(unreadable, NOT_WHOLE)
    write_text(folder / CHECKSUMS, "".join(f"{digest}  {file.name}\n" for file, digest in sums.items()))


def find_damage(home: Home, partitions: Iterable[Partition], *, reread: bool = False) -> list[Damage]:
    """The first bad file of each partition. Without `reread`, a file whose size and times are as before is trusted."""
    files = [(p, home.root / file, sums) for p in partitions for sums in [_recorded(home, p)] for file in p.files]
    present = [path for _, path, sums in files if sums and path.is_file()]
    found = dict(zip(present, content_hashes(present, home, reread=reread), strict=True))
    damage: dict[tuple[str, str], Damage] = {}
    for partition, path, sums in files:
        if not path.is_file() or found.get(path) != sums.get(path.name) or (sums and path.name not in sums):
            damage.setdefault(partition.key, Damage(partition, path))
    return list(damage.values())


def describe_damage(home: Home, damage: list[Damage]) -> str:
    """The files, and the ways out."""
    lines: list[str] = []
    for source in sorted({item.partition.source for item in damage}):
        own = [item for item in damage if item.partition.source == source]
        flags = [word for item in own for word in ("--partition", item.partition.name)]
        remove = shlex.join(["gputrace", "remove", source, *flags, "--home", str(home.root)])
        origins = ", ".join(sorted({item.partition.origin or "the publisher" for item in own}))
        lines += map(str, own)
        lines.append(
            f"Restore the file from a backup, or load it again with `gputrace build {source}` (it came from "
            f"{origins}). To go on without that data, run `{remove}`."
        )
    return "\n".join(lines)


def _recorded(home: Home, partition: Partition) -> dict[str, str]:
    """By file name. Empty for a partition of format version 1 that no build has seen since."""
    path = home.root / partition.folder / CHECKSUMS
    lines = path.read_text(errors="replace").splitlines() if path.exists() else []
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
