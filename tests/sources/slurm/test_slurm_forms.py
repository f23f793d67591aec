"""The forms in which sites keep sacct's output. Each must read as the plain one does."""

import json
import lzma
import re
import zipfile
from datetime import datetime

import pytest

from gputrace.errors import GputraceError
from gputrace.sources.slurm.files import XDMOD_COLUMNS
from support.homes import read
from support.sacct import COLUMNS, read_export, record, values, write_export

TEN = 1767607200  # 2026-01-05 10:00 UTC
JOB = record(1, "TIMEOUT", start="10:30")
FIELDS = ("job_id_raw", "user", "account", "state", "submit_utc", "start_utc", "end_utc", "nodes")
TIMES = (datetime(2026, 1, 5, 10), datetime(2026, 1, 5, 10, 30), datetime(2026, 1, 5, 11))
EXPECTED = [("1", "ada", "physics", "TIMEOUT", *TIMES, ["gpu01"])]


def read_text(folder, text, **options):
    (folder / "sacct.txt").write_text(text)
    return read(folder, "slurm", folder / "sacct.txt", max_rejects=100, cluster="ours", **options)


def line(job, columns=COLUMNS):
    return "|".join(str(job.get(name, "")) for name in columns.replace(",", "|").split("|")) + "\n"


def fixed_width(job, **narrow):
    widths = {name: narrow.get(name, 26) for name in COLUMNS.split("|")}

    def row(cell):
        texts = ((str(cell(name)), width) for name, width in widths.items())
        return "".join(f"{t if len(t) <= w else t[: w - 1] + '+':>{w}} " for t, w in texts) + "\n"

    return row(lambda name: name[: widths[name]]) + row(lambda name: "-" * widths[name]) + row(job.get)


def as_json(number, state):
    times = {"submission": TEN, "start": TEN + 1800, "end": TEN + 3600, "elapsed": 1800, "limit": number(30)}
    job = {"job_id": 1, "user": "ada", "account": "physics", "nodes": "gpu01", "time": times, "name": "secret"}
    job |= {"state": {"current": state}, "array": {"job_id": 7, "task_id": number(0)}}
    job |= {"tres": {"allocated": [{"type": "gres", "name": "gpu", "count": 2}, {"type": "mem", "count": 512}]}}
    job["tres"]["requested"] = [{"type": "gres", "name": "gpu:a100", "count": 2}]
    return json.dumps({"meta": {}, "jobs": [job]}, indent=2)


@pytest.mark.parametrize(("option", "names"), [(COLUMNS.replace("|", ","), COLUMNS), ("xdmod", XDMOD_COLUMNS)])
def test_an_export_with_no_header_is_read_with_its_columns(tmp_path, option, names):
    assert values(read_text(tmp_path, line(JOB | {"Cluster": "c"}, names), columns=option), *FIELDS) == EXPECTED
    with pytest.raises(GputraceError, match="--columns"):
        read_text(tmp_path, line(JOB, names))


def test_an_export_with_no_header_may_end_its_lines_in_a_bar(tmp_path):
    columns = COLUMNS.removesuffix("|JobName")
    assert values(read_text(tmp_path, line(JOB, f"{columns}|"), columns=columns), *FIELDS) == EXPECTED


def test_fixed_width_output_is_read_where_only_a_name_is_cut(tmp_path):
    assert values(read_text(tmp_path, fixed_width(JOB, JobName=4)), *FIELDS) == EXPECTED


@pytest.mark.parametrize("column", ["AllocTRES", "Account", "NodeList"])
def test_a_needed_value_that_was_cut_is_refused(tmp_path, column):
    with pytest.raises(GputraceError, match=f"line 3: sacct cut {column} short.*--parsable2"):
        read_text(tmp_path, fixed_width(JOB | {column: "long" * 4}, **{column: 10}))


@pytest.mark.parametrize(
    "text",
    [as_json(lambda n: n, "TIMEOUT"), as_json(lambda n: {"set": True, "infinite": False, "number": n}, ["TIMEOUT"])],
    ids=["before 23.02", "from 23.02"],
)
def test_json(tmp_path, text):
    result = read_text(tmp_path, text)
    assert values(result, *FIELDS) == EXPECTED
    assert values(result, "job_id", "time_limit_s", "alloc_tres") == [("7_0", 1800, "gres/gpu=2,mem=512M")]
    assert values(result, "req_tres") == [("gres/gpu:a100=2",)]


def test_json_below_a_banner_and_a_warning(tmp_path):
    result = read_text(tmp_path, "*** Welcome {all} ***\n" * 40 + "sacct: error: x\n" + as_json(int, "TIMEOUT"))
    assert values(result, *FIELDS) == EXPECTED
    assert "line 41: sacct printed a message" in result.warnings[0]


@pytest.mark.parametrize("delimiter", ["|#", "@", "^|^", ";;"])
def test_another_delimiter(tmp_path, delimiter):
    header, row = (text.replace("|", delimiter) for text in (f"{COLUMNS}\n", line(JOB)))
    assert values(read_text(tmp_path, header + row.replace("train", "a|b")), *FIELDS) == EXPECTED
    if len(delimiter) > 1:
        assert values(read_text(tmp_path, row, columns=COLUMNS), *FIELDS) == EXPECTED


def test_a_column_that_is_there_twice_must_have_one_value(tmp_path):
    result = read_export(tmp_path, JOB, line(record(2)).strip() + "|bob", columns=f"{COLUMNS}|User")
    assert values(result, *FIELDS) == EXPECTED
    assert [reject["reason"] for reject in result.rejects] == ["User is in the row twice, with different values"]


@pytest.mark.parametrize("limit", ["3-00:00:00", "3 days 00:00:00", "3 days, 0:00:00", "4320", "4320.0"])
def test_a_time_limit_as_sacct_or_pandas_writes_it(tmp_path, limit):
    result = read_export(tmp_path, record(1, Timelimit=limit), columns=f"Timelimit|{COLUMNS}")
    assert (values(result, "time_limit_s"), result.warnings) == ([(3 * 86400,)], [])


def test_a_last_line_is_never_completed_from_the_one_above(tmp_path):
    columns = "JobIDRaw|State|Submit|Start|End|AllocTRES|User"
    text = f"{columns}\n{line(record(1, User='anna'), columns)}{line(record(2, User='ann'), columns)}".rstrip()
    assert values(read_text(tmp_path, text), "user", "may_be_cut") == [("anna", False), ("ann", True)]


def test_a_line_that_is_cut_inside_its_cluster_makes_no_cluster(tmp_path):
    jobs = [record(1, Cluster="campus"), record(2, Cluster="camp")]
    export = write_export(tmp_path / "sacct.txt", *jobs, columns=f"{COLUMNS}|Cluster")
    export.write_text(export.read_text().rstrip())
    result = read(tmp_path, "slurm", export)
    assert (values(result, "cluster"), [reject["line"] for reject in result.rejects]) == ([("campus",)], [3])
    assert values(read(tmp_path, "slurm", export, cluster="ours"), "job_id_raw") == [("1",), ("2",)]


def test_a_cluster_with_only_steps_holds_no_other_back(tmp_path):
    jobs = [record(1, Cluster="a"), record("2.batch", Cluster="b")]
    result = read(tmp_path, "slurm", write_export(tmp_path / "sacct.txt", *jobs, columns=f"{COLUMNS}|Cluster"))
    assert values(result, "cluster", "is_step") == [("a", False), ("b", True)]
    assert "only steps for one of its clusters" in result.warnings[0]


@pytest.mark.parametrize(
    "times",
    [
        (str(TEN), str(TEN + 1800), str(TEN + 3600)),
        ("2026-01-05T05:00:00-0500", "2026-01-05T11:30:00+01:00", "2026-01-05T11:00:00Z"),
    ],
)
def test_times_that_say_their_zone_ignore_the_flag(tmp_path, times):
    assert values(read_export(tmp_path, record(1, "TIMEOUT", *times), timezone="Asia/Tokyo"), *FIELDS) == EXPECTED


def test_relative_times_are_refused_with_the_variables_name(tmp_path):
    with pytest.raises(GputraceError, match="SLURM_TIME_FORMAT"):
        read_export(tmp_path, record(1, submit="Ystday 10:00", start="Ystday 10:30", end="10:40:00"))


def test_a_second_header_with_other_columns_is_followed(tmp_path):
    swapped = COLUMNS.replace("User|Account", "Account|User")
    result = read_text(tmp_path, f"{COLUMNS}\n{line(JOB)}{swapped}\n{line(JOB, swapped)}")
    assert values(result, *FIELDS) == EXPECTED * 2
    assert "line 3: a header with other columns" in result.warnings[0]


def test_the_older_allocgres_gives_the_gpus(tmp_path):
    result = read_export(tmp_path, record(1, AllocTRES="cpu=8", AllocGRES="gpu:2"), columns=f"{COLUMNS}|AllocGRES")
    assert "gres/gpu=2" in values(result, "alloc_tres")[0][0]
    assert not result.warnings


@pytest.mark.parametrize(
    ("lines", "jobs", "warning"),
    [
        ("", 0, "sacct.txt has no jobs"),
        (f"{line(JOB)}sacct: error: Connection refused\n", 1, "line 3: sacct printed a message.*Connection refused"),
        (line(JOB).rstrip(), 1, "sacct.txt, line 2: the last line has no line end"),
        (line(record(1, AllocTRES="gres/gpu:1g.10gb=1")), 1, "MIG slices"),
        (line(record(1, AllocTRES="gres/shard=4")), 1, "shards"),
        (line(record(1, AllocTRES="gres/mps=50")), 1, "through MPS"),
        ("".join(line(record(number)) for number in range(5)), 5, "one user's jobs only"),
    ],
)
def test_what_is_loaded_with_a_warning(tmp_path, lines, jobs, warning):
    result = read_text(tmp_path, f"{COLUMNS}\n{lines}")
    assert len(result.tables.get("sacct", [])) == jobs
    [found] = result.warnings
    assert re.search(warning, found)


def test_a_span_of_over_five_years_is_rejected(tmp_path):
    result = read_export(tmp_path, JOB, record(2, end="2036-01-01T00:00:00"))
    assert values(result, *FIELDS) == EXPECTED
    assert [reject["line"] for reject in result.rejects] == [3]


def test_a_folder_gives_its_archives_and_names_what_it_passes_over(tmp_path, capsys):
    folder = tmp_path / "exports"
    write_export(folder / "quiet.txt")
    (folder / "a.txt.xz").write_bytes(lzma.compress(f"{COLUMNS}\n{line(record(1))}".encode()))
    with zipfile.ZipFile(folder / "b.zip", "w") as archive:
        archive.writestr("b.txt", f"{COLUMNS}\n{line(record(2))}")
    (folder / "bare.txt").write_text(line(record(3)))
    (folder / "failed.txt").write_text("sacct: error: Problem talking to the database\n")
    assert values(read(tmp_path, "slurm", folder, cluster="ours"), "job_id_raw") == [("1",), ("2",)]
    said = capsys.readouterr().err
    assert "bare.txt (it has no header, so it needs --columns)" in said
    assert "failed.txt (it holds an error from sacct)" in said
