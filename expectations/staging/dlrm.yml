stg_dlrm__disaggregated_dlrm_trace:
  - expect: table_schema_to_match
    columns: {line: bigint, job_id: varchar, workload_id: varchar, role: varchar, gpus: integer, cpu_cores: integer,
              memory_gib: double, submit_offset_s: double, scheduled_offset_s: double,
              deleted_offset_s: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.dlrm__disaggregated_dlrm_trace}}
  - name: job_ids_are_not_repeated
    problem: share their name with another instance
    expect: column_values_to_be_between
    expression: count(*) over (partition by job_id)
    max_value: 1
