stg_philly__cluster_job_log:
  - expect: table_schema_to_match
    columns: {position: bigint, job_id: varchar, user_id: varchar, virtual_cluster: varchar, source_status: varchar,
              submitted_at: timestamp, start_times: "timestamp[]", end_times: "timestamp[]",
              detail_attempts: "integer[]", detail_machines: "varchar[]", detail_gpus: "integer[]"}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.philly__cluster_job_log}}
  - name: job_ids_are_not_repeated
    problem: share their job id with another job
    expect: column_values_to_be_between
    expression: count(*) over (partition by job_id)
    max_value: 1

stg_philly__cluster_gpu_util:
  - expect: table_schema_to_match
    columns: {machine_id: varchar, trace_minute: bigint, is_pst: boolean, width: integer,
              gpu_util_pct: "double[]"}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.philly__cluster_gpu_util}}

stg_philly__cluster_cpu_util:
  - {expect: table_schema_to_match, columns: {machine_id: varchar, trace_minute: bigint, cpu_util_pct: double}}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.philly__cluster_cpu_util}}

stg_philly__cluster_mem_util:
  - expect: table_schema_to_match
    columns: {machine_id: varchar, trace_minute: bigint, memory_total_gib: double, memory_used_gib: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.philly__cluster_mem_util}}

stg_philly__cluster_machine_list:
  - expect: table_schema_to_match
    columns: {line: bigint, machine_id: varchar, listed_gpus: integer, listed_gpu_memory_gb: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.philly__cluster_machine_list}}
  - name: machines_are_not_repeated
    problem: list a machine that another row lists too
    expect: column_values_to_be_between
    expression: count(*) over (partition by machine_id)
    max_value: 1

int_philly__jobs:
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from staging.stg_philly__cluster_job_log}}

int_philly__spans:
  - expect: table_row_count_to_equal
    value: {sql: "select coalesce(sum(len(start_times)), 0) from staging.stg_philly__cluster_job_log"}

int_philly__gpu_row_hours:
  - name: readings_are_not_repeated
    problem: have more than one reading for the same machine and time
    expect: column_values_to_be_between
    expression: row_count - bit_count(minute_bits)
    max_value: 0
