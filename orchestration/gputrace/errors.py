"""Errors that reach users as a message and an exit status, with no traceback."""

import errno


class GputraceError(Exception):
    """Bad data or a failed check."""

    exit_status = 1


class UsageError(GputraceError):
    """The command was wrong, not the data."""

    exit_status = 2


def explain(error: BaseException) -> str:
    """The message to show for any error, with a cure where the machine is the cause."""
    text = str(error)
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    if is_full or any(sign in text for sign in ("No space left", "disk is full", "quota exceeded", "File too large")):
        return "The disk is full. Free some space (`gputrace clean` deletes downloads) and run the command again."
    if "Out of Memory" in text or isinstance(error, MemoryError):
        return f"The work did not fit in memory. Run it again with a larger --memory. ({text.splitlines()[0:1]})"
    if isinstance(error, GputraceError):
        return text
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return f"{type(error).__name__}: {text}"
