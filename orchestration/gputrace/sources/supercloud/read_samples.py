"""The first seconds of each GPU file, as they are."""

from contextlib import closing

import pyarrow.compute as pc

from gputrace.home.layout import Home
from gputrace.ingest.writer import PartitionWriter
from gputrace.progress import byte_progress
from gputrace.safe_text import printable
from gputrace.sources.supercloud.copies import Load
from gputrace.sources.supercloud.files import SAMPLES
from gputrace.sources.supercloud.read_batches import Batch, Batcher, parse_batch
from gputrace.sources.supercloud.read_minutes import SERIES


def read_samples(load: Load, seconds: float, home: Home, writer: PartitionWriter) -> None:
    """The later rows are not counted here. The table `gpu` accounts for every row of the same files."""
    writer.facts["seconds"] = seconds
    with byte_progress("samples", sum(file.size for file in load.files)) as advance:
        batcher = Batcher(writer.tables, advance)
        for file, member in zip(load.files, load.copy.members(load.files, home), strict=True):
            writer.count_file(SAMPLES)
            first = None
            with closing(batcher.pieces(0, SAMPLES, member)) as pieces:
                for rows in (r for piece in pieces for r in parse_batch(Batch(SAMPLES, [piece]), SERIES["gpu"].limits)):
                    if first is None and len(rows.table):
                        first = rows.table["timestamp"][0].as_py()
                    # A double holds these times to about a microsecond only.
                    rows.set("elapsed_s", pc.round(pc.subtract(rows.table["timestamp"], first or 0.0), 4))
                    elapsed, parsed = rows.table["elapsed_s"], len(rows.table)
                    rows.table = rows.table.filter(
                        pc.and_(pc.greater_equal(elapsed, -seconds), pc.less(elapsed, seconds))
                    )
                    rows.read -= parsed - len(rows.table)
                    rows.set("id_job", str(file.job_id))
                    rows.set("node", printable(str(file.node)))
                    writer.add(SAMPLES, rows)
                    if len(rows.table) < parsed:
                        break
            advance(file.size)
