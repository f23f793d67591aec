"""Where a home keeps what it has told people about one cluster: its closed months, and the jobs that were mailed.

Neither can be made again, so they lie in the lake, which is what gets backed up.
"""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from gputrace.home.layout import Home
from gputrace.project import fingerprint

FOLDER = "_ledger"
MONTH_FILES = "[0-9][0-9][0-9][0-9]-[0-9][0-9].json"


@dataclass(frozen=True)
class Ledger:
    home: Home
    source: str
    cluster: str

    @property
    def folder(self) -> Path:
        return self.home.lake / FOLDER / f"{self.source}-{fingerprint(self.cluster.casefold())}"

    @property
    def mailed_file(self) -> Path:
        return self.folder / "mailed.txt"

    def month_file(self, month: date) -> Path:
        return self.folder / f"{month:%Y-%m}.json"

    def closed_months(self) -> list[date]:
        return sorted(date.fromisoformat(f"{file.stem}-01") for file in self.folder.glob(MONTH_FILES))


def closed_month_files(home: Home) -> list[Path]:
    return sorted(home.lake.glob(f"{FOLDER}/*/{MONTH_FILES}"))
