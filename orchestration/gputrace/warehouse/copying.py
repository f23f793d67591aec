"""Copies the published warehouse in the background, to be the starting point of a draft."""

import threading
from concurrent.futures import Future

from gputrace.files.clone import clone_file
from gputrace.files.hashes import crc_of
from gputrace.home.layout import Home, flush_to_disk


class WarehouseCopy:
    def __init__(self, home: Home) -> None:
        self.home, self.path = home, home.scratch / "published.duckdb"
        self._crc: Future[str] = Future()
        home.scratch.mkdir(exist_ok=True)
        self.path.touch()
        # The thread is a daemon so that a failed build can exit without waiting for the copy.
        threading.Thread(target=self._copy, daemon=True).start()

    def move_to_draft(self) -> str:
        """Wait for the copy, rename it to the draft, and return its CRC."""
        crc = self._crc.result()
        self.path.replace(self.home.draft)
        return crc

    def _copy(self) -> None:
        try:
            clone_file(self.home.warehouse, self.path)
            crc = crc_of(self.path)
            flush_to_disk(self.path)  # flush now, or DuckDB's first commit would wait for the whole file
            self._crc.set_result(crc)
        except BaseException as error:
            self._crc.set_exception(error)
