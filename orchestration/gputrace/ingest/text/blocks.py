"""Bytes in any usual encoding and line end, cut into UTF-8 blocks of whole lines."""

import codecs
from collections.abc import Iterator
from typing import IO

from gputrace.errors import GputraceError
from gputrace.ingest.limits import MAX_LINE_BYTES

BLOCK_BYTES = 8 << 20
QUOTED_LINES = 20  # a quoted field may hold this many lines


def utf8_blocks(stream: IO[bytes], label: str) -> Iterator[bytes]:
    """The stream without its byte-order mark, and UTF-16 transcoded. Blocks end anywhere."""
    head = stream.read(4)
    encoding = _utf16_form(head)
    if encoding is None:
        yield head.removeprefix(codecs.BOM_UTF8) + stream.read(BLOCK_BYTES)
        yield from iter(lambda: stream.read(BLOCK_BYTES), b"")
        return
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        yield (decoder.decode(head) + decoder.decode(stream.read(BLOCK_BYTES & ~1))).encode()
        while block := stream.read(BLOCK_BYTES):
            yield decoder.decode(block).encode()
    except UnicodeError as error:
        raise GputraceError(f"{label} is neither UTF-8 nor UTF-16 text. Save it as UTF-8.") from error


def line_blocks(stream: IO[bytes], label: str) -> Iterator[tuple[int, int, bytes]]:
    """(first line's number, count of lines, whole lines ending in LF) for the whole stream."""
    line, rest = 1, b""
    for block in utf8_blocks(stream, label):
        data = rest + block if rest else block
        held_back = b""
        if b"\r" in data:
            if data.endswith(b"\r"):  # its LF may open the next block
                data, held_back = data[:-1], b"\r"
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        _refuse_long_line(data, line, label)
        cut = _last_record_end(data)
        rest = data[cut:] + held_back
        if cut:
            count = _count_lines(data, cut)
            yield line, count, data[:cut]
            line += count
    if rest := rest.rstrip(b"\r\n"):
        yield line, rest.count(b"\n") + 1, rest + b"\n"


def decode(data: bytes) -> str:
    """UTF-8, else the Windows code page that spreadsheets save in."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _count_lines(data: bytes, end: int) -> int:
    import numpy as np

    # Several times quicker than bytes.count, and it lets other threads run.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8, end) == 10))


def _utf16_form(head: bytes) -> str | None:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    zeros = [byte == 0 for byte in head]
    return {(False, True, False, True): "utf-16-le", (True, False, True, False): "utf-16-be"}.get(tuple(zeros))  # type: ignore[arg-type]


def _last_record_end(data: bytes) -> int:
    """Just after the last line end that is not inside quotes. A stray quote must not hold up the file."""
    last = cut = data.rfind(b"\n") + 1
    if b'"' not in data:
        return last
    quotes = data.count(b'"', 0, cut)
    for _ in range(QUOTED_LINES):
        if quotes % 2 == 0:
            return cut
        previous = data.rfind(b"\n", 0, cut - 1) + 1
        quotes -= data.count(b'"', previous, cut)
        cut = previous
    return last


def _refuse_long_line(data: bytes, first_line: int, label: str) -> None:
    start = 0
    while len(data) - start > MAX_LINE_BYTES:
        end = data.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
        if end < 0:
            line = first_line + data.count(b"\n", 0, start)
            raise GputraceError(
                f"{label}, line {line}: the line is longer than the limit of {MAX_LINE_BYTES:,} bytes. "
                "Check that this is the right file."
            )
        start = end + 1
