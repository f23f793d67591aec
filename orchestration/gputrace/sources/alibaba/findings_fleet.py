"""The Alibaba paper's figures about the servers and how they are filled."""

from gputrace.findings.charts import Chart, Row, across, panels, split
from gputrace.findings.finding import Page, Shown, count, grouped, largest, level_with, total
from gputrace.findings.wording import number, percent
from gputrace.progress import count_text
from gputrace.sources.alibaba.findings_demand import WEEK

PAGE = Page(
    "alibaba-fleet",
    "Alibaba fleet",
    "Seven of the 17 figures that the publisher's scripts compute for the Alibaba paper, from the days that are "
    "loaded. All but the first use days 109 to 115 alone. HP and LP are high and low priority.",
    source="alibaba",
)
SERVERS = "pod and server rows of days 109 to 115 in the hours that the paper samples"


@PAGE.finding(
    "alibaba-gpu-models",
    "GPUs by model",
    needs="server rows",
    method="The paper's figure 4, left. Every server that is ever listed counts, so this is no inventory at one time.",
    sql="select * from marts.alibaba_fig03_gpu_models order by gpus desc",
)
def gpu_models(rows: list[Row]) -> Shown:
    return Shown(
        f"Of {total(rows, 'gpus'):,.0f} GPUs, {percent(rows[0]['share_pct'])} are {rows[0]['gpu_family']}.",
        [Chart("bars", split(rows, "source", "gpu_family", "share_pct"), "", "Share of GPUs (%)")],
    )


@PAGE.finding(
    "alibaba-gpu-priority",
    "Priority by GPU model",
    needs=WEEK,
    method="The paper's figure 4, right. The publisher's script counts pod rows, although the caption says GPU-hours.",
    sql="select * from marts.alibaba_fig04_gpu_model_priority where hp_pod_rows + lp_pod_rows > 0 order by lp_pct desc",
)
def gpu_priority(rows: list[Row]) -> Shown:
    return Shown(
        f"Of {total(rows, 'hp_pod_rows') + total(rows, 'lp_pod_rows'):,.0f} pod rows, "
        f"{total(rows, 'lp_pod_rows'):,.0f} have low priority.",
        [Chart("shares", across(rows, "gpu_family", {"HP": "hp_pct", "LP": "lp_pct"}), "", "Share of pod rows (%)")],
    )


@PAGE.finding(
    "alibaba-allocation",
    "How full the servers are",
    needs=SERVERS,
    method="The paper's figure 9. Even hours and hour 23. Servers weigh the same whatever their size, and standby "
    "capacity that nobody borrows counts as taken. A value can pass 100%.",
    sql="""
    select source, gpu_family, 100 * hp_fraction as hp_pct, 100 * hp_lp_fraction as hp_lp_pct,
        hp_lp_pct - hp_pct as gain_points
    from marts.alibaba_fig08_allocation
    order by hp_lp_pct desc
    """,
)
def allocation(rows: list[Row]) -> Shown:
    top = largest(rows, "gain_points")
    series = across(rows, "gpu_family", {"HP": "hp_pct", "HP and LP": "hp_lp_pct"})
    if top["gain_points"] >= 0.1:
        reading = (
            f"High-priority pods hold {percent(top['hp_pct'])} of a {top['gpu_family']} server's GPUs on average. With "
            f"low-priority pods it is {percent(top['hp_lp_pct'])}, the largest gain among {len(rows)} GPU models."
        ) + level_with(rows, "gain_points")
    else:
        reading = (
            f"On the servers in the loaded inventory, pods hold at most {percent(rows[0]['hp_lp_pct'])} of a GPU "
            "model's cards on average. Low-priority pods account for under 0.1% of the cards."
        )
    return Shown(reading, [Chart("bars", series, "", "GPUs allocated, mean of servers (%)")])


@PAGE.finding(
    "alibaba-network",
    "Network traffic of 8-GPU servers",
    needs="pod, server and network rows of the same hours, in days 109 to 115",
    method="The paper's figure 12. Server-hours by the job types on the server, among readings above 0.001 GiB a "
    "second.",
    sql="""
    select * from marts.alibaba_fig11_network_cdf
    where coalesce(received_gibps, sent_gibps) is not null
    order by job_types, percentile
    """,
)
def network(rows: list[Row]) -> Shown:
    named = [row | {"mix": row["job_types"].replace("_inference", "").replace(",", " + ")} for row in rows]
    directions = {"received_gibps": "Received", "sent_gibps": "Sent"}
    curves = {f"{word} (GiB/s, log scale)": split(named, "mix", x, "percentile") for x, word in directions.items()}
    charts = [
        Chart("lines", one, label, "Server-hours, cumulative (%)", log_x=True, y_max=100)
        for label, one in curves.items()
    ]
    column = "received_gibps" if total(rows, "received_gibps") else "sent_gibps"
    medians = [row for row in named if row["percentile"] == 50]
    top = largest(medians, column)
    return Shown(
        f"The highest median traffic {directions[column].lower()} is {number(top[column])} GiB/s, on servers that run "
        f"{top['job_types'].replace(',', ' and ')}. That rests on {count([top], 'server_hours', 'server-hour')}."
        + level_with(medians, column),
        charts,
    )


@PAGE.finding(
    "alibaba-fragmentation",
    "Free GPUs that a request cannot use",
    needs=SERVERS,
    method="The paper's figure 13. Even hours, without 16-GPU servers. A free GPU is fractional when part of it is "
    "taken, and stranded when its server has too few for the request. It is short of CPU when its server has too few "
    "free cores. These three do not add up to all unusable GPUs. `marts.alibaba_fragmentation` has a split that does.",
    sql="""
    select *, fractional_pct + stranded_pct + short_of_cpu_pct as unusable_pct
    from marts.alibaba_fig09_fragmentation
    where free_gpus > 0
    order by request_gpus, request_cpu_cores
    """,
)
def fragmentation(rows: list[Row]) -> Shown:
    def shape(row: Row) -> str:
        return f"{row['request_gpus']} GPU, {row['request_cpu_cores']} cores"

    causes = {"Fractional": "fractional_pct", "Stranded": "stranded_pct", "Short of CPU": "short_of_cpu_pct"}
    top = largest(rows, "unusable_pct")
    return Shown(
        f"The hardest of {len(rows)} requests to place is {shape(top)}. It cannot use {percent(top['unusable_pct'])} "
        f"of the free GPUs.{level_with(rows, 'unusable_pct')}",
        [Chart("shares", across(rows, shape, causes), "", "Share of free GPUs (%)")],
    )


@PAGE.finding(
    "alibaba-slots",
    "Room for large jobs",
    needs=SERVERS,
    method="The paper's figure 14. The mean over days of how many jobs would fit at hour 10, with 12 cores for each "
    "GPU. As in the publisher's script, servers without a high-priority pod and those with 16 GPUs are left out.",
    sql="""
    select source, job_gpus, if(gpu_family = 'heterogenous', 'Any of them', gpu_family) as gpus_from,
        avg(jobs_across_switches) as jobs_across_switches, avg(jobs_within_a_switch) as jobs_within_a_switch
    from marts.alibaba_fig12_available_slots
    group by source, job_gpus, gpu_family
    order by job_gpus, gpu_family = 'heterogenous', gpu_family
    """,
)
def slots(rows: list[Row]) -> Shown:
    placements = {"Across switches": "jobs_across_switches", "Within a switch": "jobs_within_a_switch"}
    sizes = grouped(rows, "job_gpus")
    charts = [
        Chart("bars", across(own, "gpus_from", placements), "", f"Jobs of {size} GPUs that fit")
        for size, own in sizes.items()
    ]
    mixed = next(iter(sizes.values()))[-1]
    return Shown(
        f"On any mix of GPU models, the mean number of {mixed['job_gpus']}-GPU jobs that fit is "
        f"{number(mixed['jobs_across_switches'])}. If each must stay under one access switch, it is "
        f"{number(mixed['jobs_within_a_switch'])}.",
        charts,
    )


@PAGE.finding(
    "alibaba-standby",
    "Standby capacity, and how much is borrowed",
    needs=SERVERS,
    method="The paper's figure 16. Each server's borrowed share of its standby GPUs is averaged, and only the average "
    "is capped at 100%. That can overstate it. `marts.alibaba_standby_hours` caps each server.",
    sql="""
    select *, day + hour / 24 as trace_day,
        if(mean_lp_to_standby_ratio > 1, 100, 100 * mean_lp_to_standby_ratio) as borrowed_pct
    from marts.alibaba_fig10_standby
    order by day, hour
    """,
)
def standby(rows: list[Row]) -> Shown:
    labels = {"standby_gpu_hours": "GPUs on standby", "borrowed_pct": "Borrowed by LP pods (%)"}
    charts = panels("lines", rows, "source", "trace_day", "Day of the trace", labels, max_gap=0.05)
    measured = [row for row in rows if row["borrowed_pct"] is not None]
    borrowed = percent(total(measured, "borrowed_pct") / len(measured)) if measured else ""
    return Shown(
        f"Over {count_text(len(rows), 'hour')}, {number(total(rows, 'standby_gpu_hours') / len(rows))} GPUs are on "
        f"standby "
        "on average." + f" Low-priority pods borrow {borrowed} of them." * bool(borrowed),
        charts,
    )
