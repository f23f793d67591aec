stg_acme__job_trace:
  - expect: table_schema_to_match
    columns: {cluster: varchar, line: bigint, job_id: varchar, user_id: varchar, gpus: integer, cpu_cores: integer,
              nodes: integer, job_type: varchar, source_status: varchar, submitted_at: timestamp,
              started_at: timestamp, ended_at: timestamp}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.acme__job_trace}}
  - name: job_ids_are_not_repeated
    problem: share their job id with another job
    expect: column_values_to_be_between
    expression: count(*) over (partition by cluster, job_id)
    max_value: 1
