"""The command that says what to cite, and exactly what was loaded."""

from gputrace.cli.options import HomeOption, locate
from gputrace.safe_text import printable


def cite(home: HomeOption = None) -> None:
    """Print BibTeX for what the home holds, with each trace's licence, input checksums and coverage."""
    from gputrace.exports.credits import bibliography
    from gputrace.warehouse.connection import open_published

    with open_published(locate(home)) as connection:
        print(*map(printable, bibliography(connection).splitlines()), sep="\n")
