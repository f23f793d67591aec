"""An export in the inbox comes with no flags, so its cluster and zone are worked out."""

import calendar
import re
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.ingest.source import Request
from gputrace.sources.slurm import SOURCE
from gputrace.sources.slurm.files import looks_like_export
from gputrace.sources.slurm.planning import SACCT, newest, of_cluster, zone_of
from gputrace.sources.slurm.read_lines import SacctTable

_MONTHS = "|".join(name.lower() for name in (*calendar.month_name, *calendar.month_abbr) if name)
_NAMES_NO_CLUSTER = re.compile(rf"(sacct|slurm|export|jobs|log|copy|new|latest|out|psv|{_MONTHS})?[\dtqwz]*")


def request_for(path: Path) -> Request | None:
    if origin.kind_of(path) != "file" or not looks_like_export(origin.file_member(path)):
        return None
    held = Catalog.load(Home(path.parent.parent)).of("slurm")
    clusters = sorted({partition.options["cluster"] for partition in held})
    if stated := _stated_cluster(path):
        # The user may have given that cluster another name.
        earlier = newest([partition for partition in held if partition.facts.get("stated_cluster") == stated])
        cluster = earlier.options["cluster"] if earlier else stated
    else:
        cluster = _cluster_in_name(path, clusters) or (clusters[0] if len(clusters) == 1 else "")
    # A word of a file's name is too little to start a second cluster on: its jobs could count twice.
    if clusters and not stated and cluster not in clusters:
        raise GputraceError(
            f"{path.name} names none of the home's clusters ({', '.join(clusters)}). Name it like "
            "CLUSTER-2026-01.txt, or load a new cluster's first export with `gputrace build slurm --cluster`."
        )
    if not cluster:
        raise GputraceError(f"{path.name} does not say which cluster it is from. Name it like CLUSTER-2026-01.txt.")
    latest = newest(of_cluster(held, cluster, SACCT))
    # Nobody is there to ask, so a home that hashes any names gets no clear ones for a new cluster.
    hashing = {"hash_users": True} if not latest and any(p.options.get("hash_users") for p in held) else {}
    return Request(str(path), {"cluster": cluster, "timezone": zone_of(latest) if latest else "UTC", **hashing})


def _stated_cluster(path: Path) -> str | None:
    with origin.file_member(path).open() as stream:
        table = SacctTable(stream, path.name, SOURCE.schema.tables[SACCT].file_columns)
        if "stated_cluster" not in table.header.places:
            return None
        names = next(table.read(lambda rows: rows.table["stated_cluster"].drop_null()))
    return names[0].as_py() if len(names) else None


def _cluster_in_name(path: Path, clusters: list[str]) -> str:
    def words(text: str) -> list[str]:
        return re.findall(r"[^\W_]+", text.lower())

    in_name = words(origin.stem_of(path.name))
    held = [cluster for cluster in clusters if f" {' '.join(words(cluster))} " in f" {' '.join(in_name)} "]
    return max(held, key=len, default="") or "-".join(w for w in in_name if not _NAMES_NO_CLUSTER.fullmatch(w))
