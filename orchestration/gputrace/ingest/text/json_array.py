"""The objects of one large JSON array, one at a time, with the line on which each starts."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from gputrace.errors import GputraceError
from gputrace.files.limits import MAX_JSON_DEPTH, MAX_JSON_RECORD_BYTES
from gputrace.ingest.text.blocks import text_blocks

_GAP = re.compile(r"[\s,]*")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def json_records(stream: IO[bytes], label: str, key: str | None = None) -> Iterator[tuple[int, Any, str]]:
    """(line, value, text) of each element. With a `key`, the file is objects that each have such an array."""
    blocks = text_blocks(stream, label)
    text = next(blocks, "")
    if not text.strip():
        raise GputraceError(f"{label} is empty. Download it again.")
    opening = re.compile(rf'"{key}"\s*:\s*\[' if key else r"\A\s*\[")
    if not (found := opening.search(text)):
        problem = f"has no list called {key}" if key else "is not a JSON array"
        raise GputraceError(f"{label} {problem}: it starts with {text.lstrip()[:20]!r}. Is it the right file?")
    counted, at, line = 0, found.end(), 1
    parser = json.JSONDecoder()
    _check_depth(text[at:], label)
    while True:
        at = _GAP.match(text, at).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if text.startswith("]", at) and key:
            if not (found := opening.search(text, at)):
                text, at, counted = text[at:] + next(blocks, ""), 0, 0
            if found := found or opening.search(text):
                at = found.end()
                continue
            if not text.rstrip().endswith("}") or any(block.strip() for block in blocks):
                raise GputraceError(f"{label}, line {line}: the JSON is cut short or damaged after its {key}.")
            return
        if text.startswith("]", at):
            if text[at + 1 :].strip() or any(block.strip() for block in blocks):
                raise GputraceError(f"{label}, line {line}: more text follows the JSON array. Give one log at a time.")
            return
        try:
            value, end = parser.raw_decode(text, at)
        except RecursionError:
            raise _too_deep(label) from None
        except ValueError as error:
            # The record may only be unfinished: take in another block and try again.
            more = next(blocks, None) if len(text) - at < MAX_JSON_RECORD_BYTES else None
            if more is None:
                place = line + text.count("\n", at, getattr(error, "pos", at))
                raise GputraceError(
                    f"{label}, line {place}: the JSON is cut short or damaged ({getattr(error, 'msg', error)}), or a "
                    f"record is over the limit of {MAX_JSON_RECORD_BYTES:,} bytes. Download it again."
                ) from error
            text, at, counted = text[at:] + more, 0, 0
            _check_depth(text, label)
            continue
        yield line, value, text[at:end]
        at = end


def _check_depth(text: str, label: str) -> None:
    """`text` starts between two elements of the array. Taking out the strings is slow, so it is the second opinion."""
    if _depth(text) >= MAX_JSON_DEPTH and _depth(_STRING.sub("", text)) >= MAX_JSON_DEPTH:
        raise _too_deep(label)


def _depth(text: str) -> int:
    codes = np.frombuffer(text.encode(), np.uint8) | 0x20  # folds [ ] onto { }
    brackets = codes[(codes == ord("{")) | (codes == ord("}"))]
    return int(np.cumsum(np.where(brackets == ord("{"), 1, -1)).max(initial=0))


def _too_deep(label: str) -> GputraceError:
    return GputraceError(f"{label} is nested deeper than the limit of {MAX_JSON_DEPTH} levels. Is it the right file?")
