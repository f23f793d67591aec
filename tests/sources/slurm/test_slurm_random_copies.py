"""The models, the raw totals and the recount each have the record rules. A difference would stop a user's build."""

from datetime import datetime, timedelta
from random import Random

import pytest

from gputrace.sources.slurm.read import partition as read
from support.homes import rows
from support.sacct import COLUMNS, load_all, record, recounted_spans, write_export

pytestmark = pytest.mark.slow
STATES = ["COMPLETED", "FAILED", "CANCELLED by 0", "RUNNING", "RUNNING", "PENDING", "REQUEUED", "RESIZING", "NODE_FAIL"]
GPU_LISTS = ["gres/gpu=2", "gres/gpu:t4=2,gres/gpu=2", "gres/gpu:t4=1,gres/gpu:l4=3", "gres/gpu=4,gres/gpu:t4=1"]


def random_copy(number, random):
    submit = datetime(2026, 1, 31, 20) + timedelta(hours=random.choice([0, 0, 0, 1, 1, 2, 30]))
    start = submit + timedelta(hours=random.choice([0, 1, 1, 2]))
    hours = random.choice([0, 1, 1, 2, 9])
    times = [f"{time:%FT%T}" for time in (submit, start, start + timedelta(hours=hours))]
    times[1:] = [random.choice([time] * 4 + ["Unknown"]) for time in times[1:]]
    choices = {
        "ElapsedRaw": [3600 * hours] * 5 + [""],
        "TimelimitRaw": [60, 600, ""],
        "User": ["ada"] * 8 + ["bob", ""],
        "Account": ["a", "a", "b", ""],
        "Partition": ["gpu", "gpu", "long"],
        "Eligible": [times[0], times[0], ""],
        "NodeList": ["g1"] * 5 + ["g[1-2]", "None assigned", "(unknown)"],
        "AllocTRES": [*GPU_LISTS, "gres/shard=2", "cpu=1", ""],
    }
    return record(number, random.choice(STATES), *times, **{name: random.choice(c) for name, c in choices.items()})


def test_all_three_agree_on_records_that_contradict_each_other(tmp_path, monkeypatch):
    monkeypatch.setattr(read, "check_zone", lambda *arguments: [])
    random, exports = Random(0), []
    for name in "abc":
        copies = [random_copy(random.randrange(1, 4000), random) for _ in range(4000)]
        exports.append(write_export(tmp_path / f"{name}.txt", *copies, columns=f"TimelimitRaw|Eligible|{COLUMNS}"))
    load_all(tmp_path / "home", *((export, {"cluster": "ours"}) for export in exports))
    sql = """
        select distinct spans.cluster, spans.job_id, span_number, started_at, ended_at
        from marts.job_spans as spans join intermediate.int_slurm__placements using (job_key, span_number)
        where machine_id is not null and ended_at is not null
    """
    recounted = set(recounted_spans(tmp_path / "home"))
    assert len(recounted) > 4000
    assert not recounted ^ set(rows(tmp_path / "home", sql))
