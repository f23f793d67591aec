unit_tests:
  - name: the_last_span_is_the_usable_one_that_ends_latest
    model: int_last_retries
    given:
      - &five_spans
        input: ref('int_spans')
        format: sql
        rows: |
          select 's' as source, 'c' as cluster, 'j' as job_id, 1::ubigint as job_key, span_number,
              started_at::timestamp as started_at, ended_at::timestamp as ended_at, null::double as stated_run_s,
              null::double as start_offset_s, null::double as end_offset_s,
              2::double as gpus, 1 as nodes, 1 as cpu_cores, null::double as stated_gpu_seconds, 'failed' as status,
              null::timestamp as submitted_at, 0::double as stated_wait_s, 1 as exit_code, 0 as exit_signal,
              null::varchar as censored, false as is_inferred, 'all' as source_partition,
              if(span_number = 1, 'own', null) as account, null::varchar as virtual_cluster, null::varchar as qos,
              null::boolean as is_runaway
          from (values
              (1, '2020-01-01 05:00', '2020-01-01 06:00'),
              (2, '2020-01-01 01:00', '2020-01-01 01:01'),
              (3, '2020-01-01 07:00', null),
              (4, null, '2020-01-01 09:00'),
              (5, '2020-01-01 11:00', '2020-01-01 10:00')
          ) as spans (span_number, started_at, ended_at)
    expect:
      rows:
        - {job_key: 1, last_span_number: 1}

  - name: a_span_has_either_a_defect_or_a_run_time
    model: job_spans
    given:
      - *five_spans
      - input: ref('int_last_retries')
        format: sql
        rows: select 's' as source, 1::ubigint as job_key, 1 as last_span_number, 'all' as source_partition
      - input: ref('int_jobs')
        format: sql
        rows: select 's' as source, 1::ubigint as job_key, 'of the job' as account, 'gpu' as virtual_cluster, 'normal' as qos
    expect:
      rows:
        - {span_number: 1, is_last_span: true, run_s: 3600, gpu_seconds: 7200, defect: null}
        - {span_number: 2, is_last_span: false, run_s: 60, gpu_seconds: 120, defect: null}
        - {span_number: 3, is_last_span: false, run_s: null, gpu_seconds: null, defect: no_end}
        - {span_number: 4, is_last_span: false, run_s: null, gpu_seconds: null, defect: no_start}
        - {span_number: 5, is_last_span: false, run_s: null, gpu_seconds: null, defect: ends_before_start}

  - name: gpu_time_is_cut_at_hour_boundaries
    model: int_span_pod_hours
    given:
      - input: ref('int_placed_spans')
        format: sql
        rows: |
          select 's' as source, 'c' as cluster, 'j' as job_id, job_key::ubigint as job_key, 1 as span_number,
              'm' as machine_id, true as has_dates, started_at::timestamp as started_at, ended_at::timestamp as ended_at,
              2::double as gpus, [1] as gpu_indexes, '' as gpu_model, '' as priority, '' as job_type,
              1 as cpu_cores, 1 as memory_gib, 'all' as source_partition, true as holds_gpus, 2::double as sharing_gpus,
              if(job_key = 1, 0.5, null) as cards
          from (values
              (1, '1970-01-01 00:45', '1970-01-01 02:15'),
              (2, '1970-01-01 03:00', '1970-01-01 04:00')
          ) as spans (job_key, started_at, ended_at)
      - input: ref('int_observed_hours')
        format: sql
        rows: |
          select 1::ubigint as job_key, 2 as span_number, 'm' as machine_id, 0 as trace_hour,
              1 as observed_gpu_hours, 1 as idle_gpu_hours, 0 as util_gpu_hours
      - input: ref('int_shared_idle')
        format: sql
        rows: select 1::ubigint as job_key, 1 as span_number, 'm' as machine_id, 1 as trace_hour, 0.25 as idle_hours
      - input: ref('int_pod_memory')
        format: sql
        rows: select 2::ubigint as job_key, 3 as trace_hour, 8 as gpu_memory_gib
    expect:
      rows:
        - {job_key: 1, trace_hour: 0, gpu_hours: 0.5, idle_gpu_hours: null, card_hours: 0.125, shared_idle_gpu_hours: null}
        - {job_key: 1, trace_hour: 1, gpu_hours: 2, idle_gpu_hours: null, card_hours: 0.5, shared_idle_gpu_hours: 0.5}
        - {job_key: 1, trace_hour: 2, gpu_hours: 0.5, idle_gpu_hours: null, card_hours: 0.125, shared_idle_gpu_hours: null}
        - {job_key: 2, trace_hour: 3, gpu_hours: 2, idle_gpu_hours: null, card_hours: null, shared_idle_gpu_hours: null}

  - name: a_run_crosses_an_hour_and_unobserved_minutes
    model: idle_runs
    given:
      - input: ref('int_observed_hours')
        format: sql
        # Hour 0: minute 0 idle, 1 active, 59 idle. Hour 1: minute 2 idle, 3 active, 4 idle.
        rows: |
          select 1::ubigint as job_key, 1 as span_number, 'm' as machine_id, 1 as gpus, hours.*
          from (values
              (0::bigint, (1::bigint << 59) + 3, (1::bigint << 59) + 1),
              (1, 4 + 8 + 16, 4 + 16)
          ) as hours (trace_hour, observed_minute_bits, idle_minute_bits)
      - input: ref('job_spans')
        rows:
          - {job_key: 1, span_number: 1, started_at: "1970-01-01 00:00:00"}
    expect:
      rows:
        - {started_at: "1970-01-01 00:00:00", idle_minutes: 1, position: start}
        - {started_at: "1970-01-01 00:59:00", idle_minutes: 2, position: middle}
        - {started_at: "1970-01-01 01:04:00", idle_minutes: 1, position: end}

  - name: philly_labels_give_seven_or_eight_hours
    model: stg_philly__cluster_cpu_util
    given:
      - input: source('philly', 'cluster_cpu_util')
        rows:
          - {time: "1970-01-01 00:59:00", is_pst: false}
          - {time: "1970-01-01 02:00:00", is_pst: true}
    expect:
      rows:
        - {trace_minute: 479}
        - {trace_minute: 600}

  - name: a_machine_is_busy_in_the_steps_that_its_spans_touch
    model: int_machine_steps
    given:
      - input: ref('placements')
        format: sql
        rows: |
          select range::ubigint as job_key, 1 as span_number, 'm' as machine_id, 1::double as gpus, 's' as source,
              'all' as source_partition
          from range(4)
      - input: ref('job_spans')
        format: sql
        rows: |
          select 's' as source, 'c' as cluster, 'all' as source_partition, job_key::ubigint as job_key, 1 as span_number,
              status, run_s::double as run_s, start_s::double as start_offset_s, start_offset_s + run_s as end_offset_s,
              nodes::integer as nodes, 2::double as gpus, null::varchar as defect
          from (values
              (0, 'completed', 600, 1200, 1),
              (1, 'completed', 2400, 0, 1),
              (2, 'completed', 35999, 2, 3),
              (3, 'node_failed', null, 50, null)
          ) as spans (job_key, status, start_s, run_s, nodes)
    expect:
      rows:
        - {block: 0, busy_bits: 576460752303423510, further_s: 4}  # steps 1, 2, 4 and 59
        - {block: 1, busy_bits: 1, further_s: null}
        - {block: null, busy_bits: null, further_s: 100}
