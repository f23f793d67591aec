"""Small Supercloud releases, written by hand."""

from datetime import UTC, datetime

LOG = "id_job,id_user,nodelist,partition,state,mem_req,time_submit,time_start,time_end,tres_alloc,tres_req"
GPU = (
    "timestamp,gpu_index,utilization_gpu_pct,utilization_memory_pct,memory_free_MiB,memory_used_MiB,"
    "temperature_gpu,temperature_memory,power_draw_W,pcie_link_width_current"
)
CPU = "Step,Node,Series,ElapsedTime,EpochTime,CPUFrequency,CPUTime,CPUUtilization,RSS,VMSize,Pages,ReadMB,WriteMB"


def seconds(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def job(job_id, start="2021-07-01 16:00", minutes=10, nodes=("n1",), tres="1=4,2=8192,1002=1", state=3):
    """A log row. `start` is UTC."""
    began = seconds(start) if start else 0
    times = f"{(began or seconds('2021-07-01')) - 30},{began},{began and began + round(minutes * 60)}"
    return f'{job_id},77,"{list(nodes)}",gaia,{state},{2**63 + 8500},{times},"{tres}","{tres}"'


def sample(time, util, gpu=0, memory=1024, power=100):
    return f"{time:.2f},{gpu},{util},5,30000,{memory},32,30,{power},16"


def minutely(wall_clock, utils, **more):
    """One sample a minute, from a New York time."""
    return [sample(seconds(wall_clock) + 60 * minute + 1, util, **more) for minute, util in enumerate(utils)]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def three_shards():
    """Jobs 1 and 3 are labelled. Job 5 has no file."""
    gpu = lines(GPU, *minutely("2021-07-01 12:00", [0, 50, 50]))
    return {
        "slurm-log.csv": lines(LOG, *map(job, range(1, 6))),
        "tres-mapping.txt": lines("tres_id,resource_type", "1,cpu", "1002,gpu:volta "),
        "labelled_jobids.csv": lines("id_job,model", "1,vgg16", "3,conv"),
        "node-data.csv": lines("Node,Time,LoadAvg", "n1,1625155200,2"),
        "gpu/0000/1-n1.csv": gpu,
        "gpu/0000/2-n1.csv": gpu,
        "gpu/0001/3-n1.csv": gpu,
        "gpu/0002/4-n1.csv": gpu,
        "cpu/0000/2-timeseries.csv": lines(CPU, "batch,n1,0,0,1625155200,2500,10,100,1024,2048,0,1,2"),
    }
