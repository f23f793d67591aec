"""The 18 CSV files that Alibaba's plotting scripts read, with the publisher's paths, headers and row order."""

from pathlib import Path

import duckdb

from gputrace.errors import GputraceError
from gputrace.progress import warn
from gputrace.spreadsheet import copy_to_csv

JOB_TYPES = ["training", "online_inference", "offline_inference", "dev"]
MODEL_TYPES = ["genai", "rec", "cv", "embedding", "dev"]
FAMILIES = ["A10", "L20", "H20", "A100", "H800", "XPU-A"]
MIXES = [
    *("online_inference", "offline_inference", "training"),
    *("offline_inference,online_inference", "offline_inference,training", "dev"),
]
SHAPES = [f"gpu{g}_cpu{c}" for g, cores in ((1, (8, 12)), (4, (32, 48, 64)), (8, (64, 96, 128))) for c in cores]
HOUR = "lpad(hour::varchar, 2, '0') as hour"


def _in_order(name: str, values: list[str]) -> str:
    """Rows that the publisher's file always has, whatever is loaded."""
    return f"unnest({values}) with ordinality as {name}_list({name}, {name}_order)"


def _or_zero(**columns: str) -> str:
    return ", ".join(f"coalesce({value}, 0) as {name}" for name, value in columns.items())


# By path: the model that it is made from, and a query that reads it as `model`. An empty model means nothing measured.
FILES = {
    "aggregates/job_type_used_hours.csv": (
        "marts.alibaba_fig01_job_type_hours",
        "select job_type, gpu_hours as sum_used_card_hour from model order by 1",
    ),
    "aggregates/job_type_priority_used_card_hours.csv": (
        "marts.alibaba_fig02_job_type_priority",
        "select job_type, hp_gpu_hours as hp_used_gpu_hours, lp_gpu_hours as lp_used_gpu_hours from model order by 1",
    ),
    "aggregates/gpu_spec_distribution.csv": (
        "marts.alibaba_fig03_gpu_models",
        "select gpu_family as display_gpu_spec, gpus as gpu_spec_sum, share_pct as percentage from model order by 1",
    ),
    "aggregates/gpu_spec_priority_pod_hours.csv": (
        "marts.alibaba_fig04_gpu_model_priority",
        f"""select gpu_family as server_gpu_spec, gpu_family as display_gpu_spec,
            {_or_zero(hp_pod_hours="hp_pod_rows", lp_pod_hours="lp_pod_rows")},
            hp_pod_hours + lp_pod_hours as total_pod_hours, {_or_zero(hp_pct="hp_pct", lp_pct="lp_pct")}
        from {_in_order("gpu_family", FAMILIES)} left join model using (gpu_family) order by gpu_family_order""",
    ),
    "aggregates/gpu_spec_hourly_req.csv": (
        "marts.alibaba_fig05_daily_gpu_hours",
        """select gpu_model as server_gpu_spec, day, hp_gpu_hours as hp_used_gpu_hours,
            lp_gpu_hours as lp_used_gpu_hours, gpu_hours as total_used_gpu_hours
        from model order by gpu_model, day::varchar""",
    ),
    "figure_inputs/fig_model_type_dist/summary.csv": (
        "marts.alibaba_fig06_model_types",
        f"""select if(group_name in {JOB_TYPES}, 'job_type', 'server_gpu_spec') as group_kind,
            if(group_name in {JOB_TYPES}, group_name, null) as job_type, model_type,
            {_or_zero(used_card_hour="gpu_hours", percentage="share_pct", total_used_card_hour="group_gpu_hours")},
            if(group_name in {FAMILIES}, group_name, null) as server_gpu_spec
        from {_in_order("group_name", JOB_TYPES + FAMILIES)} cross join {_in_order("model_type", MODEL_TYPES)}
        left join model using (group_name, model_type) order by group_name_order, model_type_order""",
    ),
    "figure_inputs/fig_temporal_gpu_req_sm_util/hourly.csv": (
        "marts.alibaba_fig07_hourly_requests",
        f"""select day, {HOUR}, job_type, mean_gpu_util_fraction as avg_gpu_sm_util_per_gpu,
            requested_gpus as num_gpu_request, observed_pod_rows as num_pods
        from model order by 1, 2, 3""",
    ),
    "figure_inputs/fig_gpu_spec_alloc_ratio/server_alloc_summary.csv": (
        "marts.alibaba_fig08_allocation",
        """select gpu_family as gpu_spec_public, hp_fraction as ratio_9300, hp_lp_fraction as ratio_9200
        from model order by 1""",
    ),
    "figure_inputs/fig_idle_gpu_fragmentation/summary.csv": (
        "marts.alibaba_fig09_fragmentation",
        f"""select job_config,
            {_or_zero(fractional_unallocatable="fractional_gpus", insufficient_whole_unallocatable="stranded_gpus")},
            {_or_zero(insufficient_cpu_unallocatable="short_of_cpu_gpus", total_idle_gpus="free_gpus")},
            {_or_zero(fractional_pct="fractional_pct", insufficient_whole_pct="stranded_pct")},
            {_or_zero(insufficient_cpu_pct="short_of_cpu_pct")}
        from {_in_order("job_config", SHAPES)}
        left join model on job_config = 'gpu' || request_gpus || '_cpu' || request_cpu_cores
        order by job_config_order""",
    ),
    "figure_inputs/fig_standby_temporal/hourly.csv": (
        "marts.alibaba_fig10_standby",
        f"""select day, {HOUR}, standby_gpu_hours as standby_used_card_hour,
            mean_lp_to_standby_ratio as standby_util_9300
        from model order by 1, 2""",
    ),
    "figure_inputs/fig_server_network_cdf/server_network_samples.csv": (
        "intermediate.int_alibaba__fig11_samples",
        f"""select trace_hour // 24 as day, {HOUR}, machine_id as server_id, job_types, gpu_family as server_gpu_spec,
            8 as server_gpu_amount, received_gibps as server_receive_bps, sent_gibps as server_transmit_bps
        from (select *, trace_hour % 24 as hour from model) order by trace_hour, machine_id""",
    ),
    "figure_inputs/fig_server_network_cdf/summary.csv": (
        "marts.alibaba_fig11_network_cdf",
        f"""select job_types, {_or_zero(server_count="max(server_hours)")},
            max(received_gibps) filter (percentile = 50) as rx_p50_gibps,
            max(received_gibps) filter (percentile = 95) as rx_p95_gibps,
            max(sent_gibps) filter (percentile = 50) as tx_p50_gibps,
            max(sent_gibps) filter (percentile = 95) as tx_p95_gibps
        from {_in_order("job_types", MIXES)} left join model using (job_types)
        group by job_types, job_types_order order by job_types_order""",
    ),
    "figure_inputs/fig_asw_available_slots/summary.csv": (
        "marts.alibaba_fig12_available_slots",
        """select day, 10 as hour, gpu_family as gpu_spec_public, job_gpus as gpu_set_size,
            jobs_across_switches::double as total_slots_across_cluster,
            jobs_within_a_switch::double as total_slots_across_asw
        from model order by job_gpus, day, gpu_family""",
    ),
    "figure_inputs/fig_compare_frac_gpu/asi_summary.csv": (
        "marts.alibaba_fig13_fractional_gpus",
        """select 'ASI' as source, unnest(['ratio_task_num', 'ratio_gpu_req']) as metric,
            unnest([max(pod_fraction), max(requested_gpu_fraction)]) as value
        from model""",
    ),
    "figure_inputs/fig_cpu_gpu_ratio/samples.csv": (
        "intermediate.int_alibaba__fig_week_pods",
        f"select day, {HOUR}, job_type, cpu_cores_per_gpu as cpu_gpu_ratio from model where model.hour % 2 = 0",
    ),
    "figure_inputs/fig_pod_resource_util_cdf/resource_util_samples.csv": (
        "intermediate.int_alibaba__fig_week_pods",
        f"""select day, {HOUR}, job_type, cpu_util_fraction as cpu_request_util, memory_util_fraction as memory_util,
            gpu_util_fraction as gpu_sm_ratio, gpu_memory_gib
        from model where is_ready""",
    ),
    "figure_inputs/fig_execution_time_cdf/job_execution_hours.csv": (
        "intermediate.int_alibaba__fig16_samples",
        "select pod_id, workload_id, group_kind as group_type, group_name, run_hours as duration_hours from model",
    ),
    "figure_inputs/fig_gpu_cpu_request_num/asi_samples.csv": (
        "marts.alibaba_fig17_workload_requests",
        """select workload_id, requested_gpus as gpu_request, requested_cpu_cores as cpu_request_cores,
            if(is_genai, 'True', 'False') as is_genai
        from model order by 1""",
    ),
}


def export(connection: duckdb.DuckDBPyConnection, out: Path) -> list[Path]:
    if not connection.execute("select 1 from audit.loads where source = 'alibaba' limit 1").fetchall():
        raise GputraceError("The warehouse holds no Alibaba data. Run `gputrace build alibaba --days 109-115` first.")
    unmeasured = []
    for path, (model, query) in FILES.items():
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        try:
            copy_to_csv(connection, f"(with model as not materialized (select * from {model}) {query})", out / path)
        except duckdb.IOException as error:
            if "No files found" not in str(error):
                raise
            raise GputraceError(
                f"{path} is made from the lake's files, which are not beside this warehouse. "
                "Export from the home that built it."
            ) from error
        if not connection.execute(f"select 1 from {model} limit 1").fetchall():
            unmeasured.append(path)
    if unmeasured:
        warn(
            f"nothing that is loaded feeds {', '.join(unmeasured)}. "
            "The figures need days 109-115 of the three hourly tables, and the execution summary."
        )
    return [out / path for path in FILES]
