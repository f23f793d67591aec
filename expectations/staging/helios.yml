stg_helios__cluster_log:
  - expect: table_schema_to_match
    columns: {cluster: varchar, line: bigint, job_id: varchar, user_id: varchar, virtual_cluster: varchar,
              gpus: integer, cpu_cores: integer, nodes: integer, source_status: varchar,
              submitted_at: timestamp, started_at: timestamp, ended_at: timestamp}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.helios__cluster_log}}
  - {expect: column_values_to_not_be_null, column: virtual_cluster}

stg_helios__cluster_gpu_number:
  - expect: table_schema_to_match
    columns: {cluster: varchar, line: bigint, day: date, gpus: integer,
              virtual_clusters: "varchar[]", virtual_cluster_gpus: "integer[]"}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.helios__cluster_gpu_number}}
  - name: days_are_not_repeated
    problem: share their cluster and day with another row
    expect: column_values_to_be_between
    expression: count(*) over (partition by cluster, day)
    max_value: 1

int_helios__repeated_ids:
  - name: job_ids_are_not_repeated
    problem: share their job id with another job
    expect: table_row_count_to_equal
    value: 0
    rows: >-
      select job_id, cluster, line from staging.stg_helios__cluster_log
      semi join (
        from staging.stg_helios__cluster_log semi join intermediate.int_helios__repeated_ids using (cluster, line)
      ) using (cluster, job_id)
    severity: warn

int_helios__jobs:
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from staging.stg_helios__cluster_log}}
