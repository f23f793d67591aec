"""Turns bytes into text. A file is UTF-8, or UTF-16 if its byte-order mark says so. No encoding is ever guessed."""

import codecs
import re
from collections.abc import Iterable, Iterator

import webencodings

from gputrace.errors import GputraceError

# A byte that is not valid text becomes this mark and its value in hex, so that two different names stay different.
BAD_BYTE_MARK = "\ufffd"
BAD_BYTE = f"{BAD_BYTE_MARK}[0-9A-F]{{2}}"
MARK_BAD_BYTES = "gputrace.mark_bad_bytes"  # for the `errors` argument of a decoder
NOT_UTF8 = "has a byte that is not UTF-8 text; save the file as UTF-8"


class NotText(GputraceError):
    """The whole file is binary, or in an encoding that is not read."""


def decoded(blocks: Iterable[bytes], label: str) -> Iterator[str]:
    texts, _ = webencodings.iter_decode(blocks, "utf-8", MARK_BAD_BYTES)
    first = next(texts, "")
    if re.search(r"(?:[^\0]\0{1,3}){4}", first[:1000]):
        raise NotText(f"{label} is binary, UTF-32, or UTF-16 with no byte-order mark. Save it as UTF-8 text.")
    yield first
    yield from texts


def _marked(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"{BAD_BYTE_MARK}{byte:02X}" for byte in error.object[error.start : error.end]), error.end


codecs.register_error(MARK_BAD_BYTES, _marked)
