"""What a user would write instead: plain DuckDB on all cores, with declared types and no checks.

Run as `python baselines.py NAME INPUT OUTPUT_FOLDER`.
"""

import subprocess
import sys
import zipfile
from pathlib import Path

import duckdb


def philly(db: duckdb.DuckDBPyConnection, archive: Path, out: Path) -> None:
    subprocess.run(["tar", "xzf", archive, "-C", out], check=True)
    files = out / "trace-data"
    # Rows end in a comma, and those of the repeated hour have 16 values.
    for name, values in (("gpu", 17), ("cpu", 1), ("mem", 2)):
        columns = {"time": "varchar", "machine": "varchar"} | {f"v{number}": "double" for number in range(values)}
        db.execute(f"""
            copy (
                select strptime(time[:19], '%Y-%m-%d %H:%M:%S') + to_hours(if(time[21:] = 'PDT', 7, 8)) as time,
                    machine, {", ".join(f"v{number}" for number in range(min(values, 8)))}
                from read_csv('{files}/cluster_{name}_util', columns = {columns}, header = true, auto_detect = false,
                    nullstr = ['NA', ''], null_padding = true, quote = '')
            ) to '{out}/{name}.parquet' (compression zstd)""")
    attempts = "struct(start_time varchar, end_time varchar, detail struct(ip varchar, gpus varchar[])[])[]"
    held = ", ".join(f"list_contains(detail.gpus, 'gpu{number}') as has{number}" for number in range(8))
    idle = " and ".join(f"(not has{number} or v{number} = 0)" for number in range(8))
    db.execute(f"""
        create table idle as
        with last_attempts as (
            select jobid, try_cast(attempts[-1].start_time as timestamp) as started,
                try_cast(attempts[-1].end_time as timestamp) as ended, unnest(attempts[-1].detail) as detail
            from read_json('{files}/cluster_job_log', columns = {{jobid: 'varchar', attempts: '{attempts}'}})
        ), held as (
            select jobid, started, ended, detail.ip as machine, {held},
                unnest(generate_series(date_trunc('hour', started), ended, interval 1 hour)) as hour
            from last_attempts
        )
        select jobid, count(*) as minutes, count(*) filter ({idle}) as idle_minutes
        from '{out}/gpu.parquet' as gpu join held
            on gpu.machine = held.machine and date_trunc('hour', time) = hour and time >= started and time < ended
        group by jobid""")


def helios(db: duckdb.DuckDBPyConnection, archive: Path, out: Path) -> None:
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(out)
    columns = (
        dict.fromkeys(["job_id", "user", "vc"], "varchar")
        | dict.fromkeys(["gpu_num", "cpu_num", "node_num"], "integer")
        | {"state": "varchar"}
        | dict.fromkeys(["submit_time", "start_time", "end_time"], "timestamp")
        | dict.fromkeys(["duration", "queue"], "bigint")
    )
    db.execute(f"""
        create table jobs as
        from read_csv('{out}/data/*/cluster_log.csv', columns = {columns}, header = true, filename = true);
        create table hours as
        select filename, job_id, hour,
            gpu_num * epoch(least(end_time, hour + interval 1 hour) - greatest(start_time, hour)) / 3600 as gpu_hours
        from (
            select *, unnest(generate_series(date_trunc('hour', start_time), end_time, interval 1 hour)) as hour
            from jobs where gpu_num > 0
        )""")


def alibaba(db: duckdb.DuckDBPyConnection, day_folder: Path, out: Path) -> None:
    pods = f"read_parquet('{day_folder}/*/*.parquet', hive_partitioning = true, union_by_name = true)"
    has_gpu = "gpu_request > 0 or gpu_mem_request > 0 or used_gpu_hours > 0"
    db.execute(f"""
        create table gpu_pods as from {pods} where {has_gpu};
        create table server_hours as
        select server_id, hour, priority_class, count(*) as pods, sum(cpu_request_cores) as cores,
            sum(used_gpu_hours) as gpu_hours
        from {pods} group by all""")


def alibaba_summary(db: duckdb.DuckDBPyConnection, folder: Path, out: Path) -> None:
    db.execute(f"""
        create table spans as
        select *, gpu_request * duration_hours as gpu_hours from '{folder}/*summary/*.parquet';
        create table jobs as
        select pod_id, any_value(workload_id), any_value(job_type_public), any_value(model_type_public),
            any_value(priority_class), any_value(gpu_spec_public), min(schedule_delay_sec), count(*) as spans,
            max(gpu_request), sum(duration_hours), sum(gpu_hours)
        from spans group by pod_id""")


def supercloud(db: duckdb.DuckDBPyConnection, folder: Path, out: Path) -> None:
    by_header: dict[str, list[str]] = {}
    for path in folder.rglob("gpu/*/*.csv"):
        with path.open() as file:
            by_header.setdefault(file.readline().strip(), []).append(str(path))
    for number, (header, paths) in enumerate(by_header.items()):
        columns = dict.fromkeys(header.split(","), "double") | {"gpu_index": "integer"}
        db.execute(f"""
            create table minutes_{number} as
            select filename, gpu_index, floor(timestamp / 60) as minute, count(*) as samples,
                count(*) filter (utilization_gpu_pct = 0) as zeros, avg(utilization_gpu_pct), max(utilization_gpu_pct),
                avg(memory_used_MiB), max(memory_used_MiB), avg(power_draw_W)
            from read_csv({paths}, columns = {columns}, header = true, auto_detect = false, filename = true)
            group by all""")


if __name__ == "__main__":
    name, source, output = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    output.mkdir(parents=True)
    with duckdb.connect(output / "baseline.duckdb", config={"preserve_insertion_order": False}) as connection:
        scripts = (philly, helios, alibaba, alibaba_summary, supercloud)
        {script.__name__: script for script in scripts}[name](connection, source, output)
        if not connection.execute("select min(estimated_size) from duckdb_tables()").fetchall()[0][0]:
            sys.exit(f"The {name} baseline found no rows in {source}, so its time would mean nothing.")
