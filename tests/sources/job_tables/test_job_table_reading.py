"""From a file and a map to raw rows, with no build."""

import bz2
import gzip
import io
import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gputrace.errors import GputraceError
from support.homes import cli, read
from support.job_tables import HOUR, MAP, MARCH_2, TABLE, arrivals_map, pbs, read_table, swf, values
from support.server import serving
from support.traces import write_files, zip_bytes

COLUMNS = ("job_id", "submit_s", "start_s", "end_s", "gpus", "status")
MARCH_13 = MARCH_2 + 11 * 24 * HOUR
JOBS = [
    ("007", MARCH_2, MARCH_2 + HOUR, MARCH_2 + 3 * HOUR, 2, "completed"),
    ("8", MARCH_13, MARCH_13, MARCH_13 + HOUR / 2, 0.5, "cancelled"),
]
RECORDS = [dict(zip(TABLE.split("\n")[0].split(","), line.split(","), strict=True)) for line in TABLE.splitlines()[1:]]


def parquet(table):
    pq.write_table(table, packed := io.BytesIO())
    return packed.getvalue()


def typed_parquet(zone):
    columns = {
        "name": ["007", "8"],
        "cards": [2, 0.5],
        "state": pa.array(["COMPLETED", "CANCELLED"]).dictionary_encode(),
    }
    for place, name in enumerate(("submit", "start", "end"), 1):
        columns[name] = pa.array([datetime.fromtimestamp(job[place], UTC) for job in JOBS], pa.timestamp("ns", zone))
    return parquet(pa.table(columns))


SAME_TABLE = {
    "plain": TABLE,
    "Windows": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "UTF-16": TABLE.encode("utf-16"),
    "semicolons and decimal commas": TABLE.replace(",", ";").replace("0.5", "0,5"),
    "a title, and other spellings": "Our jobs,,,,,\n\n" + TABLE.replace("name,submit", "Name, SUBMIT ", 1),
    "an index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(TABLE.splitlines())),
    "two joined exports": ",{0}\n0,{1}\n,{0}\n1,{2}\n".format(*TABLE.splitlines()),
    "day first": re.sub(r"2026-03-(\d\d)", r"\1/03/2026", TABLE),
    "offsets": TABLE.replace("02 01:00:00", "02T02:00:00+01:00"),
    "seconds since 1970": TABLE.replace("2026-03-02 00:00:00", str(MARCH_2)),
    "an id saved as a float": TABLE.replace("\n8,", "\n8.0,"),
    "gzip": gzip.compress(TABLE.encode()),
    "bzip2": bz2.compress(TABLE.encode()),
    "zip": zip_bytes({"a/jobs.csv": TABLE, "__MACOSX/a/._jobs.csv": "x"}),
    "JSON Lines": "".join(json.dumps(record | {"cards": float(record["cards"])}) + "\n" for record in RECORDS),
    "Parquet of text": parquet(pa.Table.from_pylist(RECORDS)),
    "Parquet with a zone": typed_parquet("Asia/Tokyo"),
    "Parquet without": typed_parquet(None),
    "Parquet in a zip": zip_bytes({"jobs.parquet": typed_parquet(None)}),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_of_a_table_reads_the_same(tmp_path, form):
    result = read_table(tmp_path, SAME_TABLE[form], max_rejects=0)
    assert values(result, *COLUMNS) == JOBS and not result.warnings


def test_a_table_is_read_from_an_address(tmp_path):
    write_files(tmp_path, {"map.yml": MAP})
    with serving({"jobs.csv": TABLE.encode()}) as server:
        result = read(tmp_path, "table", server.url("jobs.csv"), map=str(tmp_path / "map.yml"), cluster="ours")
    assert values(result, *COLUMNS) == JOBS


def test_long_ids_durations_lists_and_inner_fields_survive_typed_formats(tmp_path):
    job_map = arrivals_map(gpus="asked.cards", machines="hosts")
    record = {"name": 24166353244411.0, "submit": 0, "asked": {"cards": 2, "other": 1}, "hosts": ["a", "b"]}
    forms = [parquet(pa.Table.from_pylist([record | {"ran": timedelta(hours=1)}])), json.dumps(record | {"ran": HOUR})]
    for number, content in enumerate(forms):
        result = read_table(tmp_path / str(number), content, job_map)
        assert values(result, "job_id", "run_s", "gpus", "machines") == [("24166353244411", HOUR, 2, ["a", "b"])]


def test_printed_times_are_moved_to_utc_and_a_job_may_end_in_the_repeated_hour(tmp_path):
    table = "name,submit,start,end,cards,state\n1,2026-10-25 01:00,2026-10-25 02:50,2026-10-25 02:10,1,FAILED\n"
    [(submit, start, end)] = values(read_table(tmp_path, table, MAP.replace("UTC", "Europe/Oslo")), *COLUMNS[1:4])
    assert submit == datetime(2026, 10, 24, 23, tzinfo=UTC).timestamp()
    assert (start - submit, end - start) == (110 * 60, 20 * 60)


ROW = 'name,submit,ran,cards,each,tres,t0,t1,gpu num,cards_each\n01,5,1-00:00:30,10,9,"cpu=4,gpu=3",{},{},6,7\n'.format(
    "2026-03-02 01:00:00", "2026-03-02 01:10:00"
)


@pytest.mark.parametrize(
    ("field", "expression", "column", "expected"),
    [
        ("gpus", 'cards * "each"', "gpus", 90),  # not the column cards_each
        ("gpus", 'greatest(cards, "each")', "gpus", 10),
        ("gpus", 'case when cards > "each" then 1 else 0 end', "gpus", 1),
        ("gpus", "case when name = '01' then cards else tres end", "gpus", 10),
        ("gpus", r"regexp_extract(tres, 'gpu=(\d+)', 1)::int", "gpus", 3),
        ("gpus", "coalesce(try_cast(tres as int), 0)", "gpus", 0),
        ("gpus", "list_sum(list_transform([1, 2], lambda x: x * cards))", "gpus", 30),
        ("gpus", "GPU Num", "gpus", 6),
        ("gpus", "1", "gpus", 1),
        ("gpus", "(cards + 1) // 2", "gpus", 5),
        ("job_id", "name || '/' || submit", "job_id", "01/5"),
        ("job_id", "coalesce(name, submit)", "job_id", "01"),
        ("gpu_model", "'A100'", "gpu_model", "A100"),
        ("run_s", "ran", "run_s", 86430),
        ("run_s", "ran / 2", "run_s", 43215),
        ("run_s", "t1 - t0", "run_s", 600),
        ("run_s", "epoch(t1) - epoch(t0)", "run_s", 600),
        ("run_s", "date_diff('minute', t0, t1 + interval 1 hour)", "run_s", 70),
        ("run_s", "to_minutes(cards)", "run_s", 600),
    ],
)
def test_an_expression_reads_each_column_as_its_use_calls_for(tmp_path, field, expression, column, expected):
    assert values(read_table(tmp_path, ROW, arrivals_map(**{field: expression})), column) == [(expected,)]


@pytest.mark.parametrize(
    ("expression", "expected_h"),
    [
        ("epoch_ms(t1_ms)", 2),
        ("epoch(t1)", 2),
        ("t1::timestamptz", 2),
        ("t1::timestamp", 2),
        ("t0 + to_hours(2)", 2),
        ("t0 + date_diff('second', t0, t1)", 2),
        ("date_trunc('day', t1)", -1),
    ],
)
def test_date_functions_follow_the_maps_zone_when_its_clocks_change(tmp_path, expression, expected_h):
    midnight = datetime(2026, 3, 29, tzinfo=UTC).timestamp()
    table = f"name,t0,t1,t1_ms,cards\na,2026-03-29 01:00,2026-03-29 04:00,{(midnight + 2 * HOUR) * 1000:.0f},1\n"
    job_map = arrivals_map(clock="Europe/Oslo", submitted=None, run_s=None, started="t0", ended=expression)
    assert values(read_table(tmp_path, table, job_map), "start_s", "end_s") == [
        (midnight, midnight + expected_h * HOUR)
    ]


@pytest.mark.parametrize(
    "write", [lambda rows: parquet(pa.Table.from_pylist(rows)), lambda rows: "\n".join(map(json.dumps, rows))]
)
def test_a_list_is_a_list_in_an_expression(tmp_path, write):
    lists = [{"held": [16, 2], "hosts": ["gpu0", "gpu1", "gpu2"]}, {"held": [], "hosts": []}]
    job_map = arrivals_map(gpus="list_sum(held) + held[1]", nodes="len(hosts)", machines="hosts")
    result = read_table(tmp_path, write([{"name": "a", "submit": 0, "ran": 1} | own for own in lists]), job_map)
    assert values(result, "gpus", "nodes", "machines") == [(34, 3, ["gpu0", "gpu1", "gpu2"]), (None, 0, None)]


def test_names_that_only_look_like_a_total_or_a_number_stay(tmp_path):
    table = "owner,name,submit,ran,cards\nsum,100 200,0,1,1\ntotal,100200,0,1,1\n"
    result = read_table(tmp_path, table, arrivals_map(user_id="owner"))
    assert values(result, "user_id", "job_id") == [("sum", "100 200"), ("total", "100200")]


def test_times_can_be_worked_out_in_a_zone(tmp_path):
    job_map = arrivals_map(clock="Asia/Tokyo", submitted="t0 - submit", started="strptime(t1, '%Y-%m-%d %H:%M:%S')")
    assert values(read_table(tmp_path, ROW, job_map), "submit_s", "start_s") == [
        (MARCH_2 - 8 * HOUR - 5, MARCH_2 - 8 * HOUR + 600)
    ]


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("(select count(*) from read_csv('map.yml'))", "beyond its own row"),
        ("1) from read_text('map.yml') where (true", "more than one expression"),
        ("1); copy (select 1) to 'out.csv'; select (1", "no expression either"),
        ("read_text('map.yml')", "does not follow from the row"),
        ("sum(cards)", "does not follow from the row"),
        ("year(now())", "does not follow from the row"),
        ("random()", "does not follow from the row"),
        ("row_number() over ()", "beyond its own row"),
        ("cards *", "is no column, and no expression"),
        ("no_such_function(cards)", "cannot be worked out"),
        ("card * 2", r"no column 'card' \(perhaps cards\)\. Its columns: name, submit, ran"),
        ("1+" * 1001 + "1", "longer than the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_an_expression_that_is_not_about_its_row_is_refused(tmp_path, monkeypatch, expression, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GputraceError, match=rf"map\.yml.*gpus.*{cause}"):
        read_table(tmp_path, ROW, arrivals_map(gpus=expression))
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("job_map", "cause"),
    [
        (MAP + "  gpu: cards\n", "line 9: there is no setting 'gpu' here, only job_id, submitted"),
        (MAP + "  gpus: cards\n", "'gpus' is given twice"),
        (MAP + "status: {a: b}\n", "no setting 'status' here, only title"),
        (MAP + "statuses: {Pass: done}\n", "no status 'done', only completed"),
        (MAP.replace("UTC", "Denver"), "clock takes epoch, relative or a zone"),
        (MAP.replace("clock: UTC\n", ""), "`clock` is missing"),
        (MAP.replace("  started: start\n", ""), "gives no run time"),
        (MAP + "machines: {file: nodes.csv, machine_id: a}\n", "`machines` needs gpus"),
        (MAP + "machines: {file: nodes.csv, machine_id: a, gpus: b}\n", "nodes.csv, which is neither"),
        (MAP + "title: " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_in_a_map_is_named(tmp_path, job_map, cause):
    with pytest.raises(GputraceError, match=rf"map\.yml.*{cause}") as caught:
        read_table(tmp_path, TABLE, job_map)
    assert caught.value.exit_status == 1


@pytest.mark.parametrize(
    ("clock", "row", "reason"),
    [
        ("relative", "a,0,60,two", "cards 'two' is not a number"),
        ("relative", "a,0,60,-2", "is negative"),
        ("relative", "a,0,soon,1", "ran 'soon' is not a number"),
        ("relative", "a,0,1e9,1", "runs for 31.7 years"),
        ("relative", f"a,{MARCH_2},60,1", "give epoch as the clock"),
        ("relative", "a,2026-03-02,60,1", "the clock is relative"),
        ("relative", ",0,60,1", "job_id has no value"),
        ("relative", "1.23E+11,0,60,1", "rounded by a spreadsheet"),
        ("relative", "Total,5,60,1", "the row is a total"),
        ("epoch", "a,600,60,1", "give relative as the clock"),
        ("epoch", f"a,{MARCH_2}000,60,1", "divide milliseconds"),
        ("epoch", "a,2026-03-02 00:00:00,60,1", "give its zone"),
        ("UTC", "a,46083.5,60,1", "serial numbers"),
    ],
)
def test_a_bad_row_is_rejected_with_its_line_and_reason(tmp_path, clock, row, reason):
    good = 1 if clock == "relative" else MARCH_2
    result = read_table(
        tmp_path, f"name,submit,ran,cards\nb,{good},1,1\n{row}\n", arrivals_map(clock=clock, gpus="cards * 1")
    )
    [reject] = result.rejects
    assert values(result, "job_id") == [("b",)] and (reject["line"], reject["raw_text"]) == (3, row)
    assert reason in reject["reason"]


@pytest.mark.parametrize("spelled", ["1234567", "1234567,0", "1.234.567", "1\xa0234\xa0567,00", "1,234,567"])
def test_an_id_that_a_spreadsheet_took_for_a_number_is_the_same_id(tmp_path, spelled):
    table = f"name;submit;ran;cards;owner\n{spelled};0;1,5;1;NaN\n1.2;0;1;1;nan\n"
    result = read_table(tmp_path, table, arrivals_map(user_id="owner"))
    assert values(result, "job_id", "user_id") == [("1234567", None), ("1.2", "nan")]


def test_what_a_table_lacks_is_null(tmp_path):
    table = (
        f"name,submit,start,ran,cards,limit,hosts\na,{MARCH_2},0,0,-1,UNLIMITED,None assigned\nb,{MARCH_2},NA,,,-1,\n"
    )
    job_map = arrivals_map(clock="epoch", started="start", time_limit_s="limit", machines="hosts")
    found = values(read_table(tmp_path, table, job_map), "start_s", "run_s", "gpus", "time_limit_s", "machines")
    assert found == [(None,) * 5] * 2


@pytest.mark.parametrize("hosts", ["n[01-02]", "n01 n02", "n01+n02", "['n01', 'n02']", "{n01,n02}", "n01;n02;n01"])
def test_machines_may_be_listed_in_any_usual_way(tmp_path, hosts):
    result = read_table(tmp_path, f'name,submit,ran,cards,hosts\na,0,1,1,"{hosts}"\n', arrivals_map(machines="hosts"))
    assert values(result, "machines") == [(["n01", "n02"],)]


def test_a_word_that_no_map_explains_is_named(tmp_path):
    table = "name,submit,ran,cards,state\na,0,1,1,pass\nb,0,1,1,1.0\nc,0,1,1,NODE_FAIL\nd,0,1,1,odd\ne,0,1,1,no\n"
    result = read_table(
        tmp_path, table, arrivals_map(status="state") + "statuses: {Pass: completed, 1: failed, no: timeout}"
    )
    assert [status for (status,) in values(result, "status")] == ["completed", "failed", "node_failed", None, "timeout"]
    assert "unknown for 1 job with 'odd'" in result.warnings[0]


def test_a_file_in_which_every_job_failed_is_doubted(tmp_path):
    lines = swf(1, 0, 0, 1, 1, status=0) * 100
    assert "all 100 jobs have failed" in read_table(tmp_path / "all", lines, "swf").warnings[0]
    assert not read_table(tmp_path / "most", lines + swf(2, 0, 0, 1, 1), "swf").warnings


def test_a_folder_passes_over_other_files_but_not_a_table_that_lost_a_column(tmp_path, capsys):
    files = {"a.csv": TABLE, "copy.csv": TABLE, "README.md": "About our jobs\n", "nodes.csv": "name,cards\nn1,8\n"}
    folder = write_files(
        tmp_path / "in", files | {"map.yml": MAP + "machines: {file: nodes.csv, machine_id: name, gpus: cards}"}
    )
    result = read(tmp_path, "table", folder, map=str(folder / "map.yml"), cluster="ours")
    assert values(result, *COLUMNS) == JOBS and [row["gpus"] for row in result.tables["machines"]] == [8]
    assert "passing over 1 file that the map does not fit: in/README.md" in capsys.readouterr().err
    write_files(folder, {"b.csv": TABLE.replace("cards", "gpus")})
    with pytest.raises(GputraceError, match=r"does not fit in/b\.csv"):
        read(tmp_path, "table", folder, map=str(folder / "map.yml"), cluster="ours")


def test_without_a_map_a_first_one_is_printed_that_reads_the_table(tmp_path):
    table = f"Job ID,submit_time,duration,num_gpu,state,note\n1,{MARCH_2},60,2,Pass,x\n"
    said = cli("build", "table", "--from", write_files(tmp_path, {"t.csv": table}) / "t.csv", expect=2)
    assert "--map is needed" in said.err and "Other columns: note" in said.out
    result = read_table(tmp_path, table, said.out.replace("Pass: unknown", "Pass: completed"))
    assert values(result, "job_id", "submit_s", "run_s", "gpus", "status") == [("1", MARCH_2, 60, 2, "completed")]


@pytest.mark.parametrize(
    ("content", "job_map", "cause"),
    [
        (pbs("E", "1", 0, 1), MAP, "a PBS accounting log, which `gputrace build table --map pbs` reads"),
        (swf(1, 0, 0, 1, 1), MAP, "an SWF trace"),
        (TABLE, "pbs", "is no PBS accounting log"),
        (TABLE, "swf", "is no SWF trace"),
        (json.dumps(RECORDS), MAP, "one JSON array"),
        (typed_parquet(None)[:-20], MAP, "cut short or damaged"),
        (TABLE.splitlines()[0], MAP, "a header and no rows"),
        (TABLE.replace("state", "cards"), MAP, "two columns are called cards"),
        (TABLE.replace("2026-03-13", "02/03/2026"), MAP, "is ambiguous"),
        ("", MAP, "is empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, content, job_map, cause):
    with pytest.raises(GputraceError, match=rf"jobs\.csv.*{cause}"):
        read_table(tmp_path, content, job_map)


@pytest.mark.parametrize("content", [pbs("E", "1", 0, 1), swf(1, 0, 0, 1, 1), TABLE, "id,when,cards\n1,2,3\n"])
def test_slurm_sends_other_tables_here(tmp_path, content):
    with pytest.raises(GputraceError, match="gputrace build table"):
        read(tmp_path, "slurm", write_files(tmp_path, {"log.txt": content}) / "log.txt", cluster="ours")


def test_the_manuals_map_of_the_spot_trace_reads_its_columns(tmp_path):
    [job_map] = re.findall(
        r"(?s)```yaml\n(# spot.yml.*?)```", (Path(__file__).parents[3] / "docs/extending.md").read_text()
    )
    write_files(tmp_path, {"in/node_info_df.csv": "node_name,gpu_model,gpu_capacity_num,cpu_num\n0,A10,4,96\n"})
    header = "job_name,organization,gpu_model,cpu_request,gpu_request,worker_num,submit_time,duration,job_type"
    result = read_table(tmp_path, f"{header}\n5,1,A10,6,0.5,4,30,900,Spot\n", job_map)
    assert values(result, "job_id", "gpus", "cpu_cores", "run_s", "priority") == [("5", 2, 24, 900, "Spot")]
    assert [(row["machine_id"], row["gpus"]) for row in result.tables["machines"]] == [("0", 4)]
