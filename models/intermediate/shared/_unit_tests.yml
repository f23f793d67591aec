unit_tests:
  - name: the_worked_example_of_the_idle_rule
    model: int_telemetry_hours
    given:
      - &span
        input: ref('int_span_hours')
        format: sql
        rows: |
          select 's' as source, 'c' as cluster, 1::ubigint as job_key, 1 as span_number, 'm' as machine_id,
              [1, 2] as gpu_indexes, 0::bigint as trace_hour, 30::bigint as held_bits, 16::bigint as last_bit,
              0.5::double as last_shortfall
      - input: ref('int_gpu_minutes')
        format: sql
        rows: |
          select 's' as source, 1::ubigint as job_key, 'm' as machine_id, null::varchar as source_partition, gpu_index,
              generate_subscripts(readings, 1) - 1 as trace_minute, unnest(readings)::double as gpu_util_pct,
              null::integer as span_number, null::integer as held_gpus, null::integer as gpu_slot, 600::double as power_w
          from (values (0, [90, 0, 0, 0, 0]), (1, [90, 0, 40, null, 0])) as gpus (gpu_index, readings)
      - {input: ref('int_machine_gpu_hours'), rows: []}
    expect:
      rows:
        - observed_minute_bits: 30
          idle_minute_bits: 18
          observed_gpu_minutes: 7
          idle_gpu_minutes: 6
          util_sum: 40
          observed_gpu_hours: 0.1
          idle_gpu_hours: 0.08333333333333333
          gpu_kwh: 0.07
          idle_gpu_kwh: 0.06

  - name: a_machine_is_not_idle_while_a_held_gpu_is_unread_and_other_clusters_do_not_count
    model: int_telemetry_hours
    given:
      - *span
      - input: ref('int_gpu_minutes')
        format: sql
        rows: |
          select 's' as source, 1::ubigint as job_key, 'm' as machine_id, null::varchar as source_partition, gpu_index,
              generate_subscripts(readings, 1) - 1 as trace_minute, unnest(readings)::double as gpu_util_pct,
              null::integer as span_number, null::integer as held_gpus, null::integer as gpu_slot, 600::double as power_w
          from (values (0, [0])) as gpus (gpu_index, readings) where false
      - input: ref('int_machine_gpu_hours')
        format: sql
        # The span holds GPUs 1 and 2 in cluster c, and only the first of those has readings.
        rows: |
          select 's' as source, 'm' as machine_id, 0::bigint as trace_hour, 6::bigint as observed_bits,
              0::bigint as active_bits, 0::double as util_sum, 'all' as source_partition, gpus.*
          from (values ('c', 1), ('c', 3), ('other', 2)) as gpus (cluster, gpu_index)
    expect:
      rows:
        - {observed_minute_bits: 6, idle_minute_bits: 0, observed_gpu_minutes: 2, idle_gpu_minutes: 2}

  - name: readings_are_summed_apart_where_a_span_starts_or_ends
    model: int_machine_gpu_hours
    given:
      - *span
      - input: ref('int_machine_readings')
        format: sql
        rows: |
          select 's' as source, 'c' as cluster, 'm' as machine_id, null::varchar as source_partition,
              range as trace_minute, [10 * range]::double[] as gpu_util_pct
          from range(6)
    expect:
      rows:
        - {observed_bits: 1, active_bits: 0, util_sum: 0}
        - {observed_bits: 14, active_bits: 14, util_sum: 60}
        - {observed_bits: 16, active_bits: 16, util_sum: 40}
        - {observed_bits: 32, active_bits: 32, util_sum: 50}

  - name: a_machine_may_have_more_than_eight_gpus
    model: int_machine_gpu_hours
    given:
      - *span
      - input: ref('int_machine_readings')
        format: sql
        rows: |
          select 's' as source, 'c' as cluster, 'm' as machine_id, null::varchar as source_partition,
              range as trace_minute, [0, null, null, null, null, null, null, 7, 8, null, range]::double[] as gpu_util_pct
          from range(1, 3)
    expect:
      rows:
        - {gpu_index: 0, observed_bits: 6, active_bits: 0, util_sum: 0}
        - {gpu_index: 7, observed_bits: 6, active_bits: 6, util_sum: 14}
        - {gpu_index: 8, observed_bits: 6, active_bits: 6, util_sum: 16}
        - {gpu_index: 10, observed_bits: 6, active_bits: 6, util_sum: 3}

  - name: a_minute_belongs_to_a_span_when_it_begins_inside_it
    model: int_span_hours
    given:
      - input: ref('int_placed_spans')
        format: sql
        rows: |
          select true as has_dates, 'all' as source_partition,
              's' as source, 'c' as cluster, 1 as span_number, 'm' as machine_id, [1] as gpu_indexes, job_key,
              started_at::timestamp as started_at, ended_at::timestamp as ended_at
          from (values
              (1, '1970-01-01 00:00:30', '1970-01-01 00:04:30'),
              (2, '1970-01-01 01:00:00', '1970-01-01 01:02:00')
          ) as spans (job_key, started_at, ended_at)
    expect:
      rows:
        - {job_key: 1, trace_hour: 0, held_bits: 30, last_bit: 16, last_shortfall: 0.5}
        - {job_key: 2, trace_hour: 1, held_bits: 3, last_bit: 0, last_shortfall: 1}

  - name: a_median_is_the_middle_value_or_the_mean_of_the_middle_two
    model: int_job_summary
    given:
      - {input: ref('jobs'), rows: []}
      - input: ref('int_job_counts')
        rows:
          - {source: s, cluster: null}
          - {source: s, cluster: null, measure: gpus, amount: 1, jobs: 3}
          - {source: s, cluster: null, measure: gpus, amount: 8, jobs: 1}
          - {source: s, cluster: null, measure: run_s, amount: 10, jobs: 1}
          - {source: s, cluster: null, measure: run_s, amount: 20, jobs: 1}
          - {source: s, cluster: null, measure: run_s, amount: 40, jobs: 1}
          - {source: s, cluster: null, measure: run_s, amount: 90, jobs: 1}
          - {source: s, cluster: null, measure: wait_s, amount: 5, jobs: 1}
          - {source: s, cluster: null, measure: wait_s, amount: 7, jobs: 1}
          - {source: s, cluster: null, measure: wait_s, amount: 30, jobs: 1}
          - {source: s, cluster: pairs}
          - {source: s, cluster: pairs, measure: gpus, amount: 2, jobs: 2}
          - {source: s, cluster: pairs, measure: gpus, amount: 4, jobs: 2}
          - {source: s, cluster: pairs, measure: run_s, amount: 1, jobs: 1}
          - {source: s, cluster: pairs, measure: run_s, amount: 3, jobs: 1, source_partition: ids-0}
          - {source: s, cluster: pairs, measure: run_s, amount: 3, jobs: 1, source_partition: ids-1}
          - {source: s, cluster: pairs, measure: run_s, amount: 8, jobs: 1}
          - {source: s, cluster: no GPUs}
    expect:
      rows:
        - {cluster: null, median_gpus: 1, median_run_s: 30, median_wait_s: 7}
        - {cluster: pairs, median_gpus: 3, median_run_s: 3, median_wait_s: null}
        - {cluster: no GPUs, median_gpus: null, median_run_s: null, median_wait_s: null}

  - name: a_median_that_the_data_does_not_reach_is_null_and_has_a_lower_bound
    model: int_job_summary
    given:
      - input: ref('jobs')
        rows:
          - {source: s, cluster: cut, span_count: 1, gpus: 1, submit_offset_s: 0, end_offset_s: 1000}
          - {source: s, cluster: cut, span_count: 0, status: unfinished, submit_offset_s: 100, requested_gpus: 1}
          - {source: s, cluster: cut, span_count: 0, status: unfinished, submit_offset_s: 200}
          - {source: s, cluster: cut, span_count: 0, status: unfinished, submit_offset_s: 0, requested_gpus: 0}
      - input: ref('int_job_counts')
        rows:
          - {source: s, cluster: cut}
          - {source: s, cluster: cut, measure: run_s, amount: 10, jobs: 1}
          - {source: s, cluster: cut, measure: run_s, amount: 500, jobs: 2, censored_jobs: 2}
          - {source: s, cluster: cut, measure: wait_s, amount: 4, jobs: 1}
          - {source: s, cluster: reached}
          - {source: s, cluster: reached, measure: run_s, amount: 1, jobs: 2, censored_jobs: 2}
          - {source: s, cluster: reached, measure: run_s, amount: 10, jobs: 1}
          - {source: s, cluster: reached, measure: run_s, amount: 20, jobs: 2}
    expect:
      rows:
        - {cluster: cut, median_run_s: null, median_run_over_s: 500, median_wait_s: null, median_wait_over_s: 900, mean_wait_s: 4}
        - {cluster: reached, median_run_s: 20, median_run_over_s: null, median_wait_s: null, median_wait_over_s: null, mean_wait_s: null}

  - name: only_known_amounts_of_gpu_jobs_are_counted
    model: int_job_counts
    given:
      - input: ref('jobs')
        rows:
          - {gpus: 1, run_s: 10, wait_s: 5}
          - {gpus: 1, run_s: 10}
          - {gpus: 0, run_s: 999, wait_s: 999}
    expect:
      rows:
        - {measure: gpus, amount: 1, jobs: 2}
        - {measure: run_s, amount: 10, jobs: 2}
        - {measure: wait_s, amount: 5, jobs: 1}
        - {measure: null, amount: null, jobs: 3}
