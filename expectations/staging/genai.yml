stg_genai__pod_gpu_duty_cycle:
  - expect: table_schema_to_match
    columns: {job_id: varchar, offset_s: double, trace_minute: bigint, gpu_util_pct: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.genai__pod_gpu_duty_cycle}}
  - name: samples_are_not_repeated
    problem: share their pod and time with another sample
    expect: column_values_to_be_between
    expression: count(*) over (partition by job_id, offset_s)
    max_value: 1

stg_genai__pod_gpu_memory_used_bytes:
  - expect: table_schema_to_match
    columns: {job_id: varchar, offset_s: double, trace_minute: bigint, gpu_memory_gib: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.genai__pod_gpu_memory_used_bytes}}
