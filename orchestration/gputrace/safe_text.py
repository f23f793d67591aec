"""Keeping text from the data as text, wherever it is shown."""

import re


def printable(text: str) -> str:
    """Control characters spelled out: they would drive a terminal and break XML."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", lambda match: repr(match[0])[1:-1], text)
