"""A source in another package: a job log on a relative clock, and a file of GPU readings for each date."""

from pathlib import Path

from gputrace.files import origin
from gputrace.files.hashes import sha256_of
from gputrace.findings.charts import Chart, split
from gputrace.findings.colours import Style
from gputrace.findings.finding import Page, Shown
from gputrace.ingest.source import Option, Source, Task
from gputrace.ingest.text.table import TextTable

PAGE = Page("toy", "Toy", "A page of the toy source.", source="toy")


@PAGE.finding(
    "toy-jobs", "Jobs", needs="jobs", sql="select source, cluster, count(*) as n from marts.jobs group by all"
)
def jobs(rows):
    return Shown(
        f"The toy has {len(rows)} clusters.", [Chart("bars", split(rows, "source", "cluster", "n"), "", "Jobs")]
    )


def export_ids(connection, folder):
    (folder / "ids.txt").write_text(connection.execute("select max(job_id) from marts.jobs").fetchall()[0][0])
    return [folder / "ids.txt"]


class Toy(Source):
    name, title, licence, citation = "toy", "Toy trace", "none", "nobody"
    options = (Option("dates", "The dates to load, with commas between them."),)
    style = Style("#123456")
    partition_kind, slice_by = "date", "telemetry"
    project = Path(__file__).parent
    exports = {"toy-ids": export_ids}  # noqa: RUF012

    def plan(self, request, home, held):
        files = {"log": Path(request.origin, "log.csv")}
        files |= {f"date-{date}": Path(request.origin, f"{date}.csv") for date in request.options["dates"].split(",")}
        return [Task(name, sha256_of(path), request, payload=path) for name, path in files.items()]

    def read(self, task, home, writer):
        table = "log" if task.name == "log" else "readings"
        writer.count_file(table)
        with origin.file_member(task.payload).open() as stream:
            for rows in TextTable(stream, task.payload.name, writer.tables[table].file_columns).read(lambda rows: rows):
                writer.add(table, rows)

    def pages(self):
        return [PAGE]


SOURCE = Toy()
