"""sacct's own names for the raw columns, which messages use."""

import re

CURE = "Export again with `sacct --parsable2`, as docs/sources/slurm.md shows."
NAMES = {
    **{name: name.title() for name in ("user", "account", "partition", "state", "submit", "eligible", "start", "end")},
    "job_id": "JobID",
    "job_id_raw": "JobIDRaw",
    "stated_cluster": "Cluster",
    "qos": "QOS",
    "exit_code": "ExitCode",
    "elapsed": "Elapsed",
    "elapsed_raw": "ElapsedRaw",
    "timelimit": "Timelimit",
    "timelimit_raw": "TimelimitRaw",
    "ncpus": "NCPUS",
    "nnodes": "NNodes",
    "node_list": "NodeList",
    "req_tres": "ReqTRES",
    "alloc_tres": "AllocTRES",
    "alloc_gres": "AllocGRES",
}


def in_sacct_words(reason: str) -> str:
    """Replace the column name at the start of a reject's reason with sacct's name for that column."""
    return re.sub(r"^\w+", lambda word: NAMES.get(word[0], word[0]), reason)
