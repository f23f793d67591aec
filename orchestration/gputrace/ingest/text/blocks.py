"""Cuts a text file with any line ends into UTF-8 blocks of whole lines."""

from collections.abc import Callable, Iterator
from itertools import chain, repeat, takewhile
from typing import IO

from gputrace.errors import GputraceError
from gputrace.files.limits import MAX_LINE_BYTES
from gputrace.ingest.text.decoding import decoded

Lines = tuple[int, int, bytes]  # the first line's number, the count of lines, and whole lines ending in LF
BLOCK_BYTES = 8 << 20
QUOTED_LINES = 20  # a quoted field may hold this many lines


def text_blocks(stream: IO[bytes], label: str) -> Iterator[str]:
    """The stream as text. A block may end in the middle of a line."""
    # The first block shows how dates and decimals are written, so it is large. Smaller ones are quicker to parse.
    sizes = chain([BLOCK_BYTES], repeat((BLOCK_BYTES + 1) // 2))
    return decoded(takewhile(bool, map(stream.read, sizes)), label)


def line_blocks(stream: IO[bytes], label: str, on_open_end: Callable[[int], object] = int) -> Iterator[Lines]:
    """The whole stream. `on_open_end` is given the number of a last line that has no line end."""
    line, rest = 1, b""
    for block in map(str.encode, text_blocks(stream, label)):
        data = rest + block if rest else block
        held_back = b""
        if b"\r" in data:
            if data.endswith(b"\r"):  # its LF may open the next block
                data, held_back = data[:-1], b"\r"
            data = _with_line_feeds(data)
        _check_line_length(data, line, label)
        cut = _last_record_end(data)
        rest = data[cut:] + held_back
        if cut:
            count = _count_lines(data, cut)
            yield line, count, data[:cut]
            line += count
    if rest.strip() and not rest.endswith((b"\r", b"\n")):
        on_open_end(line + rest.count(b"\n"))
    if rest := rest.rstrip(b"\r\n"):
        yield line, rest.count(b"\n") + 1, rest + b"\n"


def _with_line_feeds(data: bytes) -> bytes:
    import numpy as np

    codes = np.frombuffer(data, np.uint8)
    if not data.endswith(b"\r") and not ((codes[:-1] == 13) & (codes[1:] != 10)).any():
        return data.replace(b"\r", b"")  # several times quicker than a search for both bytes
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _count_lines(data: bytes, end: int) -> int:
    import numpy as np

    # Several times quicker than bytes.count, and it lets other threads run.
    return int(np.count_nonzero(np.frombuffer(data, np.uint8, end) == 10))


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


def _check_line_length(data: bytes, first_line: int, label: str) -> None:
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
