"""What a Slurm partition records about itself. The field names are stored as JSON keys, which the models read too."""

from dataclasses import asdict, dataclass, field

from gputrace.home.catalog import Partition


@dataclass
class Facts:
    cluster: str = ""
    revision: int = 0  # counts the loads; where two inputs disagree, the higher one wins
    path: str = ""  # the input file, by which `remove --export` finds the partition
    digest: str = ""  # identifies the file's content
    sha256: dict[str, str] = field(default_factory=dict)  # by file name, for `cite`
    synthetic: bool = False
    same_reader: str = ""  # set by the migration, for a partition that the first release read

    # An export
    salt: str = ""  # identifies the salt that its names were hashed with
    stated_cluster: str = ""  # the name in its Cluster column
    clusters: list[str] = field(default_factory=list)  # every name in that column, if the file was split by it
    sections: int = 0  # how many exports were joined to make the file
    periods: list[list[int]] = field(default_factory=list)  # the first and last hour since 1970 that each covers
    days: list[str] = field(default_factory=list)  # the first and last date on which a job ran or ended
    sharing: list[str] = field(default_factory=list)  # the ways of sharing a GPU that its jobs use

    # An export that may grow; see versions.py
    lines: int = 0  # the file's length, recorded only for plain text whose last line is whole
    bytes: int = 0
    extends: list[str] = field(default_factory=list)  # the partitions that hold the file's earlier lines
    continues: dict[str, int | str] = field(default_factory=dict)  # the count, size and SHA-256 of those lines

    # An export or a batch of GPU logs; see id_groups.py
    groups: list[int] = field(default_factory=list)
    array_groups: list[list[int]] = field(default_factory=list)  # the group of an array's id, and that of a task's
    named_array_groups: list[int] = field(default_factory=list)  # the groups of arrays that logs are named after
    logs: list[str] = field(default_factory=list)  # a fingerprint of each log file

    # An inventory
    taken_on: str = ""  # the UTC date from which it holds

    # A pull
    pulled: str = ""  # "prometheus", or the program that was run, such as "sacct"
    since: str = ""  # the start and end of the period that was asked for, in UTC
    reaches: str = ""
    goes_on: bool | None = None  # whether an earlier period had jobs, so that a quiet one is no surprise
    day: str = ""  # the date of samples from Prometheus

    def as_json(self, *even_if_empty: str) -> dict[str, object]:
        """Leave out the fields that were never set: the models test whether a key exists."""
        unset = vars(Facts())
        return {name: value for name, value in asdict(self).items() if value != unset[name] or name in even_if_empty}


def facts_of(partition: Partition) -> Facts:
    return Facts(**{name: value for name, value in partition.facts.items() if name in Facts.__annotations__})
