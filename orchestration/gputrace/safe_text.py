"""Keeping text from the data as text, wherever it is shown."""

import hashlib
import re
from urllib.parse import quote

MAX_NAME = 150


def printable(text: str) -> str:
    """Control characters spelled out: they would drive a terminal and break XML."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", lambda match: repr(match[0])[1:-1], text)


def file_name(text: str) -> str:
    """Return a name that is this text's alone, and is neither a path, nor hidden, nor an option, nor too long."""
    name = re.sub(r"^[-.]", lambda sign: f"%{ord(sign[0]):X}", quote(text, safe="@", errors="backslashreplace"))
    if len(name) > MAX_NAME:
        return f"{name[:MAX_NAME]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return name
