"""The checksums of the lake's files, and the damage that they show."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gputrace.files.hashes import content_hashes, sha256_of
from gputrace.home.budget import Budget
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home, write_text
from gputrace.parallel import ordered_map

CHECKSUMS = "SHA256SUMS"  # in each partition's folder, as `sha256sum` writes it
NOT_WHOLE = "0" * 64


@dataclass(frozen=True)
class Damage:
    partition: Partition
    path: Path
    lacks: str = ""  # an earlier partition that this one continues, and that the lake does not have

    def __str__(self) -> str:
        if self.lacks:
            return f"{self.path} is missing from the lake, and {self.partition.name} stores only what it adds to it."
        problem = "is damaged: it does not match its checksum" if self.path.exists() else "is missing from the lake"
        return f"{self.path} {problem}."


def write_checksums(folder: Path, unreadable: Iterable[Path] = ()) -> None:
    files = sorted(folder.glob("*.parquet"))
    sums = dict(zip(files, ordered_map(sha256_of, files, Budget().threads), strict=True))
    sums |= dict.fromkeys(unreadable, NOT_WHOLE)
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


def find_gaps(home: Home, catalog: Catalog) -> list[Damage]:
    """The partitions that others continue, and that are neither held nor removed by the user."""
    gaps = {}
    for partition in catalog.partitions.values():
        for key in ((partition.source, name) for name in partition.extends):
            if key not in catalog.partitions and not catalog.is_removed(key):
                gaps[key] = Damage(partition, home.lake.joinpath(*key), lacks=key[1])
    return list(gaps.values())


def remove_command(home: Home, source: str, names: Iterable[str]) -> str:
    flags = [word for name in names for word in ("--partition", name)]
    return shlex.join(["gputrace", "remove", source, *flags, "--home", str(home.root)])


def describe_damage(home: Home, damage: list[Damage]) -> str:
    """List the damaged files and the commands that restore or remove them."""
    lines: list[str] = []
    for source in sorted({item.partition.source for item in damage}):
        own = [item for item in damage if item.partition.source == source]
        remove = remove_command(home, source, (item.lacks or item.partition.name for item in own))
        origins = ", ".join(sorted({item.partition.origin or "the publisher" for item in own}))
        lines += map(str, own)
        lines.append(
            f"Restore the file from a backup, or load it again with `gputrace build {source}` (it came from "
            f"{origins}). To go on without that data, run `{remove}`."
        )
    return "\n".join(lines)


def _recorded(home: Home, partition: Partition) -> dict[str, str]:
    """By file name. Empty where the folder has no list yet."""
    path = home.root / partition.folder / CHECKSUMS
    lines = path.read_text(errors="replace").splitlines() if path.exists() else []
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
