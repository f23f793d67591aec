select
    source,
    model_family,
    count(*) as jobs,
    count(idle_fraction) as observed_jobs,
    sum(gpu_hours) as gpu_hours,
    sum(observed_gpu_hours) as observed_gpu_hours,
    sum(idle_gpu_hours) as idle_gpu_hours,
    sum(observed_machine_minutes)::bigint as observed_machine_minutes,
    sum(idle_machine_minutes)::bigint as idle_machine_minutes,
    sum(idle_machine_minutes) / sum(observed_machine_minutes) as idle_fraction,
    avg(idle_fraction) as mean_job_idle_fraction,
    weighted_avg(gpu_util_pct, observed_gpu_minutes) as gpu_util_pct,
    max(peak_gpu_memory_gib) as peak_gpu_memory_gib,
    median(peak_gpu_memory_gib) as median_peak_gpu_memory_gib,
    sum(gpu_energy_kwh) as gpu_energy_kwh,
    weighted_avg(cpu_util_pct, nullif(cpu_cores * run_s, 0)) as cpu_util_pct,
    max(peak_rss_gib) as peak_rss_gib
from {{ ref('supercloud_jobs') }}
where model_family is not null
group by source, model_family
