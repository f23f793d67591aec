import csv
import io
import json
from datetime import datetime
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gputrace.errors import GputraceError
from gputrace.ingest.rows import Rows
from gputrace.ingest.schema import Column
from gputrace.ingest.text import blocks
from gputrace.ingest.text.json_array import json_records
from gputrace.ingest.text.table import TextTable

COLUMNS = [
    Column("name", "varchar"),
    Column("count", "bigint", required=True),
    Column("share", "double"),
    Column("at", "timestamp"),
]
NAMES = st.text('ab,;"|\t \né', min_size=1, max_size=6).map(str.strip).filter(bool)
TIMES = st.datetimes(datetime(1990, 1, 1), datetime(2099, 1, 1))
ROWS = st.lists(
    st.tuples(st.none() | NAMES, st.integers(-(2**63), 2**63 - 1), st.none() | st.floats(-1e9, 1e9), st.none() | TIMES)
)


def parse(data, block_bytes=blocks.BLOCK_BYTES):
    with mock.patch.object(blocks, "BLOCK_BYTES", block_bytes):
        parts = list(TextTable(io.BytesIO(data), "file.csv", COLUMNS).read(lambda rows: rows, threads=2))
    assert all(part.read == part.table.num_rows + len(part.rejects) for part in parts)
    return [row for part in parts for row in part.table.to_pylist()], [r for part in parts for r in part.rejects]


@given(
    ROWS,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.integers(64, 400),
)
def test_what_a_csv_writer_wrote_comes_back_wherever_blocks_end(rows, separator, line_end, encoding, block_bytes):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows([[c.name for c in COLUMNS], *rows])
    found, rejects = parse(text.getvalue().encode(encoding), block_bytes)
    assert rejects == []
    assert [tuple(row[column.name] for column in COLUMNS) for row in found] == rows


@given(
    st.lists(st.sampled_from(["a,1,,", "a,x,,", "a,1", "a,,,", "a,1,inf,", "a,1,,2020-13-01", "a,1,,,z", ""])),
    st.integers(32, 200),
)
def test_every_line_is_loaded_or_rejected_under_its_own_number(lines, block_bytes):
    found, rejects = parse("\n".join(["name,count,share,at", *lines]).encode(), block_bytes)
    numbered = [(number, line) for number, line in enumerate(lines, 2) if line]
    assert [row["line"] for row in found] == [number for number, line in numbered if line == "a,1,,"]
    assert sorted((r.line, r.raw_text) for r in rejects) == [pair for pair in numbered if pair[1] != "a,1,,"]


@given(st.lists(st.booleans(), max_size=120))
def test_rejecting_rows_leaves_the_others_in_order(mask):
    rows = Rows("file", pa.table({"line": pa.array(range(len(mask)), pa.int64())}), len(mask))
    rows.reject(pa.array(mask, pa.bool_()), "odd")
    assert rows.table["line"].to_pylist() == [line for line, is_odd in enumerate(mask) if not is_odd]
    assert [reject.line for reject in rows.rejects] == [line for line, is_odd in enumerate(mask) if is_odd]


def test_a_stray_quote_swallows_no_rows():
    found, rejects = parse(b'name,count,share,at\n"a,1,,\nb,2,,\nc,3,,\n')
    assert ([row["count"] for row in found], rejects) == ([1, 2, 3], [])


def test_a_line_past_the_limit_is_refused_without_reading_on():
    stream = io.BytesIO(b"name,count,share,at\n" + b"x" * 40_000_000)
    with pytest.raises(GputraceError, match="line 2: the line is longer than the limit"):
        TextTable(stream, "file.csv", COLUMNS)
    assert stream.tell() < 10_000_000


JSON = st.recursive(
    st.none() | st.integers() | st.text('[]{}"\\é\n'), lambda inner: st.lists(inner, max_size=3), max_leaves=6
)


@given(st.lists(st.dictionaries(st.text("ab"), JSON, max_size=3)), st.integers(1, 50))
def test_json_records_come_back_with_their_lines(records, block_bytes):
    text = "[\n" + ",\n".join(json.dumps(record, ensure_ascii=False) for record in records) + "\n]\n"
    with mock.patch.object(blocks, "BLOCK_BYTES", block_bytes):
        found = [(line, value) for line, value, _ in json_records(io.BytesIO(text.encode()), "log")]
    assert found == list(enumerate(records, 2))


BAD_JSON = {
    "nested deeper": "[" * 100_000,
    "line 2: the JSON is cut short": '[{"a": 1},\n{"a"',
    "not a JSON array": "{}",
    "more text": "[][]",
}


@pytest.mark.parametrize("message", BAD_JSON)
def test_bad_json_names_the_cause(message):
    with pytest.raises(GputraceError, match=message):
        list(json_records(io.BytesIO(BAD_JSON[message].encode()), "log"))


def test_a_bad_byte_harms_its_own_field_only():
    found, rejects = parse(
        "name,count,share,at\njörg,1,,\n".encode() + b"x\xffy,2,,\n" + "jörg,3,".encode() + b"\xff,\n"
    )
    assert [row["name"] for row in found] == ["jörg", "x\ufffdFFy"]
    assert [(reject.line, reject.raw_text) for reject in rejects] == [(4, "jörg,3,\ufffdFF,")]
    assert "not UTF-8" in rejects[0].reason


@given(st.sets(st.lists(st.integers(0x80, 0xFF) | st.integers(0x41, 0x46), min_size=1, max_size=3).map(bytes)))
def test_different_names_stay_different_in_any_encoding(names):
    found, _ = parse(b"name,count,share,at\n" + b"".join(b"<%b>,1,,\n" % name for name in names), block_bytes=32)
    assert len({row["name"] for row in found}) == len(names)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_says_the_encoding(encoding):
    found, _ = parse("\ufeffname,count,share,at\r\njörg €,1\xa0024,,\r\n".encode(encoding))
    assert [(row["line"], row["name"], row["count"]) for row in found] == [(2, "jörg €", 1024)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
def test_other_wide_encodings_are_refused(encoding):
    with pytest.raises(GputraceError, match=r"file\.csv is binary, UTF-32, or UTF-16 with no byte-order mark"):
        parse("name,count,share,at\njörg,1,,\n".encode(encoding))


def test_a_bad_byte_in_a_title_or_between_a_headings_words_does_no_harm():
    found, rejects = parse("Größe\nname,count,share\xa0,at\na,1,0.5,\n".encode("cp1252"))
    assert ([row["share"] for row in found], rejects) == ([0.5], [])


@pytest.mark.parametrize(
    "text",
    [
        "2020-03-04T14:05:06+02:00",
        "2020-03-04 07:05:06 -0500",
        "2020-03-05 01:05:06+13",
        "2020/3/4 12:05:06 utc",
        "2020-03-04_12:05:06Z",
        "04.03.2020 12:05:06,000",
        "4-Mar-2020 12:05:06",
        "March 4, 2020 12:05:06 PM",
    ],
)
def test_spellings_of_one_time(text):
    found, _ = parse(f'name,count,share,at\na,1,,"{text}"\n'.encode())
    assert [row["at"] for row in found] == [datetime(2020, 3, 4, 12, 5, 6)]


@pytest.mark.parametrize(
    "text",
    ["2020-13-01", "2020-02-30", "2020-03", "12:05", "2020-03-04 12:05 PDT", "2020-03-04 12:05+99:00", "4 Foo 2020"],
)
def test_what_is_no_whole_known_time_is_rejected(text):
    found, rejects = parse(f"name,count,share,at\na,1,,{text}\n".encode())
    assert (found, len(rejects)) == ([], 1)
