"""Reads the settings of the cluster, its partitions and its QOS.

A missing setting would change every priority, so a file with a bad line is refused whole.
"""

import re

from gputrace.sources.slurm.saved_output import SavedOutput

Row = dict[str, str | int | bool | None]  # by the raw table's columns

_WEIGHTS = ("Age", "Assoc", "FairShare", "JobSize", "Partition", "QOS", "TRES")
# The rest of the configuration has hosts and paths, and is not stored.
_KEPT = (
    *("AccountingStorageEnforce", "PreemptMode", "PreemptType", "SchedulerParameters", "SchedulerType"),
    *("SelectType", "SelectTypeParameters", "PriorityCalcPeriod", "PriorityDecayHalfLife", "PriorityFavorSmall"),
    *("PriorityFlags", "PriorityMaxAge", "PriorityParameters", "PrioritySiteFactorParameters"),
    *("PrioritySiteFactorPlugin", "PriorityType", "PriorityUsageResetPeriod"),
    *(f"PriorityWeight{factor}" for factor in _WEIGHTS),
)
_SPELLINGS = {name.lower(): name for name in _KEPT}
# scontrol prints the settings in about this order, and every one that is kept before the last.
_LANDMARKS = ("ClusterName", "PriorityType", "SchedulerType", "SelectType", "SLURM_VERSION")
_CONFIG_LINE = re.compile(r"\s*(\"?)(\w+)(\s*)=(.*?)\1\s*")
_SLURM_CONF = "looks like slurm.conf, which leaves out the settings that have their default"


def read_config(saved: SavedOutput) -> list[Row]:
    rows: list[Row] = []
    seen, is_padded = set[str](), False
    for number, line in enumerate(saved.lines, 1):
        if not (found := _CONFIG_LINE.fullmatch(line)):
            continue
        _, name, padding, value = found.groups()
        key, is_padded = name.lower(), is_padded or bool(padding)
        if key == "clustername" and key in seen:
            raise saved.refusal("a second configuration begins", number)
        if key not in seen and (key in _SPELLINGS or key.startswith("priority")):
            setting = _SPELLINGS.get(key, f"Priority{name[len('priority') :]}")
            rows.append({"line": number, "setting": setting, "value": _value(value)})
        seen.add(key)
    if missing := [name for name in _LANDMARKS if name.lower() not in seen]:
        if not rows and "clustername" not in seen:
            raise saved.refusal("has none of Slurm's settings, such as `ClusterName = ours`")
        if not is_padded or seen & {"nodename", "partitionname"}:
            raise saved.refusal(_SLURM_CONF)
        raise saved.refusal(f"has no {missing[0]}, so it is cut short or filtered")
    return rows


def read_partitions(saved: SavedOutput) -> list[Row]:
    records = saved.records("PartitionName")
    rows: list[Row] = []
    for line, settings in records.items():
        # TotalNodes comes after the priorities, and slurm.conf has no such setting.
        if "totalnodes" not in settings:
            if "nodes" in settings and "rootonly" not in settings and "allocnodes" not in settings:
                raise saved.refusal(_SLURM_CONF)
            raise saved.refusal("the partition has no TotalNodes, so it is cut short", line)
        factor, tier = (_number(saved, line, n, settings.get(n.lower())) for n in ("PriorityJobFactor", "PriorityTier"))
        name = _value(settings["partitionname"])
        rows.append({"line": line, "partition": name, "priority_job_factor": factor, "priority_tier": tier})
    check_names(saved, rows, "partition", "partition")
    return rows


def read_qos(saved: SavedOutput) -> list[Row]:
    rows: list[Row] = []
    for line, fields in saved.table(("Name", "Priority"), ("UsageFactor",)):
        priority, factor = (_number(saved, line, name, fields.get(name)) for name in ("Priority", "UsageFactor"))
        if fields["Name"].strip() == "Total":  # Slurm's own names are in lower case
            raise saved.refusal("the row is a spreadsheet's total, not a QOS", line)
        rows.append({"line": line, "qos": fields["Name"].strip(), "priority": priority, "usage_factor": factor})
    check_names(saved, rows, "qos", "QOS")
    return rows


def check_names(saved: SavedOutput, rows: list[Row], column: str, noun: str) -> None:
    """Require some rows, each with a name of its own."""
    if not rows:
        raise saved.refusal(f"lists no {noun}")
    lines: dict[object, object] = {}
    for row in rows:
        line = int(str(row["line"]))
        if not row[column]:
            raise saved.refusal(f"the {noun} has no name", line)
        if (first := lines.setdefault(row[column], line)) != line:
            raise saved.refusal(f"the {noun} of line {first} comes again, as if two outputs were joined", line)


def _value(text: str | None) -> str | None:
    value = (text or "").strip()
    return None if value.lower() in ("", "(null)") else value


def _number(saved: SavedOutput, line: int, name: str, text: str | None) -> str | None:
    if (value := _value(text)) and not re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        raise saved.refusal(f"{name} is not a plain number", line)
    return value
