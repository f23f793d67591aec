"""Copies the published warehouse in the background, to be the starting point of a draft.

The copy is a build's one pass over the whole file. It notes the CRC of each of DuckDB's blocks, so that the finished
draft's CRC needs only the blocks that have changed.
"""

import itertools
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

from isal.isal_zlib import crc32, crc32_combine

from gputrace.files.clone import share_blocks
from gputrace.home.layout import Home, flush_to_disk

# DuckDB's file is its headers and then blocks, each of which starts with a checksum of itself. If a version of DuckDB
# lays it out otherwise, the draft's CRC may be wrong. That loses nothing: the next build then reads every table.
HEADER_BYTES, BLOCK_BYTES, PAGE_BYTES = 3 * 4096, 262_144, 4096


class Block(NamedTuple):
    size: int
    crc: int
    first_page_crc: int


class WarehouseCopy:
    def __init__(self, home: Home) -> None:
        self.home, self.path = home, home.scratch / "published.duckdb"
        self._blocks: Future[list[Block]] = Future()
        self._is_unwanted = threading.Event()
        home.scratch.mkdir(exist_ok=True)
        self.path.touch()
        # The thread is a daemon so that an interrupted build can exit without waiting for the copy.
        threading.Thread(target=self._copy, daemon=True).start()

    def move_to_draft(self) -> list[Block]:
        """Wait for the copy, rename it to the draft, and return its blocks."""
        blocks = self._blocks.result()
        self.path.replace(self.home.draft)
        return blocks

    def stop(self) -> None:
        self._is_unwanted.set()

    def _copy(self) -> None:
        try:
            blocks = []
            with self.home.warehouse.open("rb") as old, self.path.open("r+b") as new:
                is_shared = share_blocks(old, new)
                for size in _block_sizes():
                    if self._is_unwanted.is_set():
                        raise InterruptedError
                    if not (data := (new if is_shared else old).read(size)):
                        break
                    if not is_shared:
                        new.write(data)
                    blocks.append(Block(len(data), crc32(data), crc32(data[:PAGE_BYTES])))
            flush_to_disk(self.path)  # flush now, or DuckDB's first commit would wait for the whole file
            self._blocks.set_result(blocks)
        except BaseException as error:
            self._blocks.set_exception(error)


def crc_of_blocks(blocks: list[Block]) -> str:
    """The same as `crc_of` the file that they make up."""
    crc = 0
    for block in blocks:
        crc = crc32_combine(crc, block.crc, block.size)
    return str(crc)


def crc_of_changed(path: Path, before: list[Block]) -> str:
    """The same as `crc_of` a DuckDB file that once had these blocks. Of an unchanged block it reads one page."""
    crc, end = 0, path.stat().st_size
    with path.open("rb", buffering=PAGE_BYTES) as file:
        for number, size in enumerate(_block_sizes()):
            if not (page := file.read(PAGE_BYTES)):
                break
            rest = min(size - len(page), end - file.tell())
            old = before[number] if 0 < number < len(before) else None
            if old and (old.size, old.first_page_crc) == (len(page) + rest, crc32(page)):
                crc = crc32_combine(crc, old.crc, old.size)
                file.seek(rest, os.SEEK_CUR)
            else:
                crc = crc32(page + file.read(rest), crc)
    return str(crc)


def _block_sizes() -> Iterator[int]:
    return itertools.chain([HEADER_BYTES], itertools.repeat(BLOCK_BYTES))
