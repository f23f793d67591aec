stg_kubernetes__pods:
  - expect: table_schema_to_match
    columns: {cluster: varchar, uid: varchar, namespace: varchar, pod_name: varchar, machine_id: varchar,
              job_name: varchar, phase: varchar, gpu_model: varchar, gpus: double, created_at: timestamp,
              started_at: timestamp, completed_at: timestamp, last_seen_at: timestamp, last_running_at: timestamp}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.kubernetes__pods}}

stg_kubernetes__nodes:
  - expect: table_schema_to_match
    columns: {cluster: varchar, machine_id: varchar, hour_start: timestamp, minutes: integer, gpus: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.kubernetes__nodes}}

stg_kubernetes__gpu_samples:
  - expect: table_schema_to_match
    columns: {cluster: varchar, host: varchar, device: varchar, gpu_index: integer, owner: varchar, sampled_at: timestamp,
              gpu_util_pct: double, gpu_memory_gib: double, power_w: double, scrape_period_s: double,
              source_partition: varchar}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.kubernetes__gpu_samples}}

int_kubernetes__pods:
  - name: pods_that_started_have_an_end
    problem: are pods that started and whose end was never seen, so they count for no GPU time
    expect: column_values_to_be_null
    expression: if(started_at is not null and ended_at is null, pod_name, null)
