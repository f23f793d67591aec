"""Philly's minute readings: times with a zone label, and GPU rows as wide as their machines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.errors import GputraceError
from gputrace.ingest.rows import Rows
from gputrace.ingest.schema import Column
from gputrace.ingest.text.header import Header, find_header, name_key
from gputrace.ingest.text.table import Block, TextTable
from gputrace.ingest.text.values import is_plain

MAX_GPUS = 60  # the models keep a machine's GPUs as the bits of one integer
REPEATED_HOUR = (datetime(2017, 11, 5, 1), datetime(2017, 11, 5, 2))
TIME = Column("time", "timestamp", required=True)
UTILISATION = Column("gpu_util", "double")
_LABELLED = re.compile(r"(.*?)\s*(P[DS]T)?\s*", re.IGNORECASE | re.DOTALL)
NEWLINE, COMMA = 10, 44
PST, PDT = (int.from_bytes(label, "little") for label in (b" PST", b" PDT"))


class TelemetryTable(TextTable):
    """Reads `time` as text, then splits it into the printed time and its label."""

    def __init__(self, stream: IO[bytes], label: str, columns: Sequence[Column]) -> None:
        super().__init__(stream, label, [replace(c, data_type="varchar") if c.name == "time" else c for c in columns])

    def parse(self, block: Block) -> Rows:
        rows = super().parse(block)
        texts = rows.table["time"].combine_chunks()
        times, is_pst, reasons = _split_plainly(texts) or self._split_carefully(texts)
        rows.set("time", times)
        rows.set("is_pst", is_pst)
        rows.reject_at(reasons)
        times = rows.table["time"]
        in_repeated_hour = pc.and_(pc.greater_equal(times, REPEATED_HOUR[0]), pc.less(times, REPEATED_HOUR[1]))
        rows.reject(in_repeated_hour, "the repeated hour of 2017-11-05 is labelled PDT both times", known_defect=True)
        if "width" in rows.table.column_names:
            rows.reject(pc.greater(rows.table["width"], MAX_GPUS), f"the row has more than {MAX_GPUS} values")
        return rows

    def _split_carefully(self, texts: pa.Array) -> tuple[pa.Array, pa.Array, dict[int, str]]:
        parts = [_LABELLED.fullmatch(text).groups() for text in texts.to_pylist()]  # type: ignore[union-attr]
        printed = pa.array([time for time, _ in parts], pa.string())
        self.converter.learn(printed, TIME)
        times, reasons = self.converter.convert(printed, TIME)
        unlabelled = {at: "time has no PDT or PST label" for at, (_, label) in enumerate(parts) if not label}
        return times, pa.array([str(label).upper() == "PST" for _, label in parts], pa.bool_()), unlabelled | reasons


class GpuTable(TelemetryTable):
    """Values are read by position, and a row has as many as its machine has GPUs, then a comma."""

    def find_header(self, data: bytes, columns: Sequence[Column]) -> tuple[Header, bytes]:
        header, rest = find_header(data, columns, self.label)
        matches = (re.fullmatch(r"gpu(\d+)(util)?", name_key(name)) for name in header.names)
        gpus = sorted((int(match[1]), place) for place, match in enumerate(matches) if match)
        places = [place for _, place in gpus]
        if [number for number, _ in gpus] != list(range(len(gpus))) or not (gpus or max(header.places.values()) < 2):
            raise GputraceError(
                f"{self.label}, line {header.lines}: the GPU columns must be gpu0_util, gpu1_util and so on, each "
                "once and with none left out. Use the publisher's file."
            )
        self.first_value = places[0] if places else 2
        # Rows may differ in length only while the GPUs come last and in order. Otherwise columns go by name.
        are_last = places == [place for place, name in enumerate(header.names) if name and place >= self.first_value]
        self.named_places = [] if are_last else places
        # A spreadsheet pads short rows with empty cells, which then say nothing about the machine's width.
        lines = rest[:200_000].split(b"\n")[:-1]
        mark = header.separator.encode()
        is_rectangle = {line.count(mark) for line in lines if line.strip()} == {header.width - 1}
        self.is_padded = is_rectangle and (not header.names[-1] or mark * 2 + b"\n" in rest)
        # A separator that was added to every line shows in the header.
        has_extra = not header.names[-1] and all(line.endswith(mark * 2) for line in lines if line.strip())
        self.closing_cells = 1 + has_extra
        self.is_as_published = header.places == {"time": 0, "machine_id": 1} and self.first_value == 2
        self.is_as_published &= not (self.named_places or self.is_padded or has_extra)
        return header, rest

    def parse_clean(self, block: Block) -> pa.Table | None:
        if self.header.separator != "," or b'"' in block.data or not self.is_as_published:
            return None
        codes = np.frombuffer(block.data, np.uint8)
        # Every field ends at a comma or a line end. One array of all fields, each with its end mark, needs no copy.
        is_mark = codes == COMMA
        is_mark |= codes == NEWLINE
        ends = np.flatnonzero(is_mark)
        last = np.flatnonzero(codes.take(ends) == NEWLINE)
        block.line_ends = ends[last]
        first = np.concatenate([[0], last[:-1] + 1])
        widths = last - first - 2
        if widths.min() < 1 or (codes[block.line_ends - 1] != COMMA).any():
            return None
        edges = np.empty(2 * len(ends) + 1, np.int32)
        edges[0], edges[1::2] = 0, ends
        np.add(edges[1::2], 1, out=edges[2::2])
        fields = pa.StringArray.from_buffers(2 * len(ends), pa.py_buffer(edges), pa.py_buffer(block.data))
        is_value = np.ones(len(ends), bool)
        is_value[first] = is_value[first + 1] = is_value[last] = False
        lengths = edges[1::2] - edges[:-1:2]
        is_read = is_value & (lengths > 0)
        short = np.flatnonzero((lengths == 2) & is_value)
        is_read[short] = (codes[ends[short] - 2] != ord("N")) | (codes[ends[short] - 1] != ord("A"))
        places = np.flatnonzero(is_value)
        places *= 2
        validity = pa.py_buffer(np.packbits(is_read[is_value], bitorder="little"))
        indices = pa.Array.from_buffers(pa.int64(), len(places), [validity, pa.py_buffer(places)])
        values = fields.take(indices).cast(pa.float64())
        machines = pc.ascii_trim_whitespace(fields.take(2 * first + 2))
        if (
            not is_plain(values, UTILISATION)
            or pc.min(pc.binary_length(machines)).as_py() == 0
            or not lengths[first].all()
        ):
            return None
        keys = {"line": block.line_numbers, "time": fields.take(2 * first), "machine_id": machines}
        return pa.table(keys | _lists(values, widths))

    def shape_problem(self, fields: list[str]) -> str | None:
        if self.named_places and (reason := super().shape_problem(fields)):
            return f"{reason}; rows may differ in length only where the GPUs are the last columns, in order"
        return None if self._values(fields) else "the row has no values"

    def convert(self, records: list[list[str]]) -> tuple[dict[str, pa.Array], dict[int, str]]:
        columns, reasons = super().convert(records)
        rows = [self._values(fields) for fields in records]
        widths = np.array([len(row) for row in rows], int)
        texts = pa.array([text for row in rows for text in row], pa.string())
        self.converter.learn(texts, UTILISATION)
        values, bad_values = self.converter.convert(texts, UTILISATION)
        row_of_value = np.repeat(np.arange(len(rows)), widths)
        return columns | _lists(values, widths), {
            int(row_of_value[at]): why for at, why in bad_values.items()
        } | reasons

    def _values(self, fields: list[str]) -> list[str]:
        values = [fields[place] for place in self.named_places] or fields[self.first_value :]
        for _ in range(len(values) if self.is_padded or self.named_places else self.closing_cells):
            if values and not values[-1].strip():
                values.pop()
        return values


def _lists(values: pa.Array, widths: np.ndarray) -> dict[str, pa.Array]:
    offsets = np.concatenate([[0], np.cumsum(widths)]).astype(np.int32)
    return {"width": pa.array(widths.astype(np.int32)), "gpu_util": pa.ListArray.from_arrays(offsets, values)}


def _split_plainly(texts: pa.Array) -> tuple[pa.Array, pa.Array, dict[int, str]] | None:
    """For texts that are all like `2017-10-03 00:08:00 PDT`, else None."""
    if not len(texts) or pc.min_max(pc.binary_length(texts)).as_py() != {"min": 23, "max": 23}:
        return None
    start = np.frombuffer(texts.buffers()[1], np.int32)[texts.offset]
    parts = np.frombuffer(texts.buffers()[2], [("time", "V19"), ("label", "<u4")], len(texts), start)
    if not ((is_pst := parts["label"] == PST) | (parts["label"] == PDT)).all():
        return None
    edges = pa.py_buffer(np.arange(len(texts) + 1, dtype=np.int32) * 19)
    printed = pa.StringArray.from_buffers(len(texts), edges, pa.py_buffer(parts["time"].copy().view(np.uint8)))
    try:
        times = printed.cast(TIME.arrow_type)
    except pa.ArrowInvalid:
        return None
    return (times, pa.array(is_pst), {}) if is_plain(times, TIME) else None
