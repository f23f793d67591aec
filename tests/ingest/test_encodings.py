"""Whichever reader gets a file that is not UTF-8, it reads it right or names the file, the line and the cure."""

import json

import pytest

from gputrace.errors import GputraceError
from gputrace.ingest.prometheus.saved import SavedReply
from gputrace.reports.statement.prices import read_prices
from gputrace.studies.inputs import read_nodes
from support.homes import read

USERS = ("Жанна", "Ирина")
TIMES = ("2026-01-05T10:00:00", "2026-01-05T10:00:00", "2026-01-05T11:00:00")
TABLES = {"slurm": "sacct", "philly": "cluster_job_log", "helios": "cluster_log"}


def sacct_rows(users, name):
    yield "JobIDRaw", "JobName", "User", "State", "Submit", "Start", "End", "AllocTRES"
    yield from ((str(n), name, user, "COMPLETED", *TIMES, "gres/gpu=1") for n, user in enumerate(users, 1))


def parsable(users, name, encoding):
    return "".join("|".join(row) + "\n" for row in sacct_rows(users, name))


def fixed_width(users, name, encoding):
    def padded(text):  # sacct pads by bytes
        return text + " " * (20 - len(text.encode("utf-8" if "utf" in encoding else encoding)))

    header, *rows = (" ".join(map(padded, row)) + "\n" for row in sacct_rows(users, name))
    return "".join([header, " ".join(["-" * 20] * 8) + "\n", *rows])


def sacct_json(users, name, encoding):
    job = {"name": name, "state": {"current": "PENDING"}, "time": {"submission": 1767607200}}
    jobs = [job | {"job_id": n, "user": user} for n, user in enumerate(users, 1)]
    return json.dumps({"jobs": jobs}, ensure_ascii=False, indent=1)


def philly(users, name, encoding):
    job = {"note": name, "status": "Pass", "vc": "v", "submitted_time": TIMES[0], "attempts": []}
    return json.dumps([job | {"jobid": str(n), "user": u} for n, u in enumerate(users)], ensure_ascii=False, indent=1)


def helios(users, name, encoding):
    header = "job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue,note\n"
    return header + "".join(f"1,{user},v,8,4,1,COMPLETED,{','.join(TIMES)},3600,0,{name}\n" for user in users)


@pytest.fixture(params=[parsable, fixed_width, sacct_json, philly, helios])
def load(request, tmp_path):
    """Returns the rows, and the warnings about the encoding."""
    source = request.param.__name__ if request.param in (philly, helios) else "slurm"

    def load(encoding, users=USERS, name="train"):
        (file := tmp_path / "log.txt").write_bytes(request.param(users, name, encoding).encode(encoding))
        result = read(tmp_path, source, file, **({} if source == "philly" else {"cluster": "ours"}))
        return result.tables[TABLES[source]], [warning for warning in result.warnings if "UTF-8" in warning]

    return load


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_with_a_byte_order_mark_reads_like_the_plain_one(load, encoding):
    rows, warnings = load(encoding)
    assert ([row["user"] for row in rows], warnings) == (list(USERS), [])
    assert rows == load("utf-8")[0]


def test_windows_1251_keeps_the_users_apart_and_is_warned_about(load):
    rows, [warning] = load("cp1251")
    assert len({row["user"] for row in rows}) == 2
    assert f"log.txt, line {rows[0]['line']}: user has a byte that is not UTF-8 text; save the file as" in warning
    assert [row | {"user": None} for row in rows] == [row | {"user": None} for row in load("utf-8")[0]]


def test_a_bad_byte_in_a_column_that_is_not_loaded_changes_nothing(load):
    assert load("cp1252", ["ada"], "größe") == load("utf-8", ["ada"])


def test_utf_16_with_no_byte_order_mark_is_refused(load):
    with pytest.raises(GputraceError, match=r"log\.txt is .* UTF-16 with no byte-order mark\. Save it as UTF-8"):
        load("utf-16-le")


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        (lambda file: read_prices(file, "UTC"), "gpu_model,price,currency\na100,1.5,€\n"),
        (read_nodes, "virtual_cluster,nodes,gpus_per_node\nkök,1,8\n"),
        (SavedReply, '{"data":\n{"result": [{"metric": {"pod": "kök"}, "value": [1, "1"]}]}}'),
    ],
)
def test_a_small_file_that_must_be_right_is_refused(tmp_path, reader, text):
    (file := tmp_path / "given").write_bytes(text.encode("cp1252"))
    with pytest.raises(GputraceError, match=r"given, line 2: .* not UTF-8 text"):
        reader(file)
