# The hourly tables are checked one day at a time; the raw views then show that day alone.
stg_alibaba__pod_hourly:
  - expect: table_schema_to_match
    columns: {day: integer, hour: integer, trace_hour: bigint, pod_id: varchar, workload_id: varchar,
              machine_id: varchar, cluster: varchar, is_standby: boolean, gpu_model: varchar, priority: varchar,
              job_type: varchar, model_type: varchar, is_genai: boolean, is_ready: boolean, requested_gpus: double,
              requested_gpu_memory_gib: double, requested_cpu_cores: double, gpu_hours: double,
              observed_gpu_hours: double, idle_gpu_hours: double, summed_gpu_util_pct: double, gpu_util_pct: double,
              gpu_memory_gib: double, cpu_util_fraction: double, memory_util_fraction: double,
              schedule_delay_s: double, ready_delay_s: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.alibaba__pod_hourly}}
  - {expect: column_values_to_be_between, column: memory_util_fraction, min_value: 0, max_value: 1}
  - name: pod_hours_are_not_repeated
    problem: share their pod and hour with another row
    expect: table_row_count_to_equal
    value: {sql: "select count(distinct hash(pod_id, hour)) from raw.alibaba__pod_hourly"}
    rows: select pod_id, day, hour, line from raw.alibaba__pod_hourly qualify count(*) over (partition by pod_id, day, hour) > 1
    severity: warn

stg_alibaba__server_hourly:
  - expect: table_schema_to_match
    columns: {trace_hour: bigint, line: bigint, machine_id: varchar, cluster: varchar, switch_id: varchar,
              gpu_model: varchar, gpus: double, cpu_cores: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.alibaba__server_hourly}}
  - name: server_hours_are_not_repeated
    problem: share their server and hour with another row
    expect: table_row_count_to_equal
    value: {sql: "select count(distinct hash(server_id, hour)) from raw.alibaba__server_hourly"}
    rows: select server_id, day, hour, line from raw.alibaba__server_hourly qualify count(*) over (partition by server_id, day, hour) > 1
    severity: warn

stg_alibaba__network_hourly:
  - expect: table_schema_to_match
    columns: {trace_hour: bigint, machine_id: varchar, received_gibps: double, sent_gibps: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.alibaba__network_hourly}}
  - name: readings_are_not_repeated
    problem: have more than one reading for the same machine and time
    expect: table_row_count_to_equal
    value: {sql: "select count(distinct hash(server_id, hour)) from raw.alibaba__network_hourly"}
    rows: select server_id, day, hour, line from raw.alibaba__network_hourly qualify count(*) over (partition by server_id, day, hour) > 1
    severity: warn

stg_alibaba__job_execution_summary:
  - expect: table_schema_to_match
    columns: {line: bigint, pod_id: varchar, workload_id: varchar, machine_id: varchar, gpu_model: varchar,
              priority: varchar, job_type: varchar, model_type: varchar, gpus: double, run_hours: double,
              schedule_delay_s: double, ready_delay_s: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.alibaba__job_execution_summary}}
