"""Jobs that no cluster could have run are refused by line, in every source."""

import json

import pytest

from gputrace.errors import GputraceError
from support import alibaba, supercloud, traces
from support.homes import read
from support.sacct import record, write_export


def slurm(folder, **fields):
    return write_export(folder / "sacct.txt", record(1), record(2, **fields))


def helios(folder, old, new):
    return traces.helios_folder(folder, traces.HELIOS_LOG.replace(old, new))


def philly(folder, end):
    jobs = [traces.job("a"), traces.job("b", traces.attempt("16:30:00", "17:00:00", ("m1", [0])) | {"end_time": end})]
    return traces.write_files(folder, {"cluster_job_log": "[" + ",\n".join(map(json.dumps, jobs)) + "]"})


def cloud(folder, **fields):
    log = supercloud.lines(supercloud.LOG, supercloud.job(1), supercloud.job(2, **fields))
    return traces.write_files(folder, {"slurm-log.csv": log})


def summary(folder, gpus, hours):
    spans = [alibaba.span("a", 1.0, 1.0), alibaba.span("b", gpus, hours)]
    return alibaba.unpacked(folder, {alibaba.member("job_execution_summary"): spans})


@pytest.mark.parametrize(
    ("source", "write", "fields", "line", "reason"),
    [
        ("slurm", slurm, {"End": "2099-01-05T10:00:00"}, 3, "runs for 73.0 years, and the limit is 5"),
        ("slurm", slurm, {"Submit": "1990-01-05T10:00:00"}, 3, "waits for 36.0 years"),
        ("slurm", slurm, {"AllocTRES": "gres/gpu=9999999"}, 3, "has 9,999,999 GPUs"),
        ("slurm", slurm, {"NodeList": "n[00000-65535]"}, 3, "more than the limit of 16,384 nodes"),
        ("slurm", slurm, {"NodeList": "n[1-9999]", "End": "2027-01-05T10:00:00"}, 3, "node-hours"),
        ("helios", helios, {"old": "2020-04-02 01", "new": "2099-04-02 01"}, 3, "runs for 79.0 years"),
        ("helios", helios, {"old": "vcB,1,4,1", "new": "vcB,900000,4,1"}, 3, "has 900,000 GPUs"),
        ("helios", helios, {"old": "vcB,1,4,1", "new": "vcB,1,4,90000"}, 3, "has 90,000 nodes"),
        ("philly", philly, {"end": "2097-10-10 17:00:00"}, 2, "runs for 80.0 years"),
        ("supercloud", cloud, {"minutes": 10**7}, 3, "runs for 19.0 years"),
        ("supercloud", cloud, {"tres": "1=4,1002=900000"}, 3, "has 900,000 GPUs"),
        ("alibaba", summary, {"gpus": 1.0, "hours": 1e6}, 2, "runs for 114.1 years, and the limit is 100"),
        ("alibaba", summary, {"gpus": 1e6, "hours": 1.0}, 2, "has 1,000,000 GPUs"),
    ],
)
def test_an_absurd_job_is_rejected_with_its_line(tmp_path, source, write, fields, line, reason):
    options = {"cluster": "ours"} if source == "slurm" else {}
    (reject,) = read(tmp_path, source, write(tmp_path / "in", **fields), max_rejects=50, **options).rejects
    assert reject["line"] == line and reason in reject["reason"]


def test_node_lists_that_would_fill_the_memory_are_refused_before_they_are_expanded(tmp_path):
    export = write_export(tmp_path / "sacct.txt", *(record(n, NodeList=f"n{n}-[00000-16000]") for n in range(1000)))
    with pytest.raises(GputraceError, match=r"line \d+: the node lists .* limit of 64"):
        read(tmp_path, "slurm", export, cluster="ours")


@pytest.mark.parametrize("name", ["scheduler_data.csv", "slurm-log.csv"])
def test_supercloud_times_that_are_offsets_are_refused_with_the_name_of_their_release(tmp_path, name):
    log = supercloud.lines(supercloud.LOG, supercloud.job(1, start="1970-02-01 00:00"))
    with pytest.raises(GputraceError, match="HPCA"):
        read(tmp_path, "supercloud", traces.write_files(tmp_path / "in", {name: log}) / name)
