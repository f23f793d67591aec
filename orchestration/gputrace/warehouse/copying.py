"""The copy of the published warehouse that a draft starts from. It is made while the build does other work."""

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
        # A build that fails need not wait for a daemon thread.
        threading.Thread(target=self._copy, daemon=True).start()

    def move_to_draft(self) -> str:
        """Wait for the copy, and return its CRC."""
        crc = self._crc.result()
        self.path.replace(self.home.draft)
        return crc

    def _copy(self) -> None:
        try:
            clone_file(self.home.warehouse, self.path)
            crc = crc_of(self.path)
            flush_to_disk(self.path)  # DuckDB's first commit would otherwise wait for this
            self._crc.set_result(crc)
        except BaseException as error:
            self._crc.set_exception(error)
