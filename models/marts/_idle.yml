models:
  - name: idle_fractions
    description: One row for each span with at least one observed minute. For Alibaba, one for each pod with an observed hour.
    data_tests:
      - unique_key:
          name: idle_fractions_has_its_grain
          arguments: {columns: [job_key, span_number], may_be_null: [span_number]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: job_id
        data_type: varchar
        description: '{{ doc("job_id") }}'
      - name: job_key
        data_type: ubigint
        description: '{{ doc("job_key") }}'
      - name: span_number
        data_type: integer
        description: '{{ doc("span_number") }}'
      - name: observed_machine_minutes
        data_type: bigint
        description: Minutes, summed over machines, in which at least one held GPU has a reading. NULL for Alibaba and PAI.
      - name: idle_machine_minutes
        data_type: bigint
        description: The observed machine-minutes in which every GPU that the span holds there has a reading of exactly 0.
      - name: idle_fraction
        data_type: double
        description: The share of the span's measured time in which its GPUs did nothing, from 0 to 1. It is `idle_machine_minutes` divided by `observed_machine_minutes`. Alibaba and PAI divide GPU-minutes instead.
      - name: observed_gpu_minutes
        data_type: double
        description: The number of readings, each of one GPU for one minute. For Alibaba and PAI it is 60 times the observed GPU-hours.
      - name: idle_gpu_minutes
        data_type: double
        description: The number of readings that are exactly 0.
      - name: gpu_util_pct
        data_type: double
        description: The mean utilisation of the span's GPUs over all its readings.
      - name: coverage_fraction
        data_type: double
        description: The share of the span's held GPU time that has a reading, from 0 to 1.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: sample_period_s
        data_type: integer
        description: Seconds that one reading covers. An idle hour is a stricter test than an idle minute. NULL for PAI, whose reading covers a worker's whole life.
      - name: gpu_kwh
        data_type: double
        description: The energy of the readings that have power, each counted for one minute. A MIG slice gets its share of the card's. NULL where power is unmeasured.
      - name: idle_gpu_kwh
        data_type: double
        description: The part of `gpu_kwh` from readings that are exactly 0.

  - name: idle_runs
    description: One row for each run of idle minutes of one span on one machine. Unobserved minutes do not break a run.
    data_tests:
      - unique_key:
          name: idle_runs_has_its_grain
          arguments: {columns: [job_key, span_number, machine_id, start_offset_s], may_be_null: [machine_id]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: job_id
        data_type: varchar
        description: '{{ doc("job_id") }}'
      - name: job_key
        data_type: ubigint
        description: '{{ doc("job_key") }}'
      - name: span_number
        data_type: integer
        description: '{{ doc("span_number") }}'
      - name: machine_id
        data_type: varchar
        description: '{{ doc("machine_id") }}'
      - name: started_at
        data_type: timestamp
        description: The run's first idle minute, in UTC.
      - name: idle_minutes
        data_type: bigint
        description: Idle minutes in the run.
      - name: position
        data_type: varchar
        description: Where the run lies. It is start before any work, middle between two stretches of work, end after the last work, and whole if there was none.
      - name: gpus
        data_type: integer
        description: GPUs that the span held on this machine.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'
      - name: start_offset_s
        data_type: double
        description: The run's first idle minute, in seconds since the trace's zero, which is 1970 for a trace with dates.

  - name: idle_by_duration
    description: One row for each source, clock and duration bucket. Each job counts once, by its last span, if that has an observed minute.
    data_tests:
      - unique_key:
          name: idle_by_duration_has_its_grain
          arguments: {columns: [source, clock, duration_bucket]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: clock
        data_type: varchar
        description: How readings were matched with jobs. It is utc, the right way. Philly also has as_printed, which ignores the readings' time zone.
      - name: duration_bucket
        data_type: varchar
        description: The bucket of the last span's run time. A bucket includes its lower edge.
      - name: jobs
        data_type: bigint
        description: Jobs in the bucket.
      - name: gpu_hours
        data_type: double
        description: GPU time that their last spans held.
      - name: observed_machine_minutes
        data_type: bigint
        description: Observed machine-minutes of those spans.
      - name: idle_machine_minutes
        data_type: bigint
        description: Idle machine-minutes of those spans.
      - name: idle_fraction
        data_type: double
        description: The idle machine-minutes of all these jobs, divided by their observed ones. Long jobs weigh most.
      - name: mean_job_idle_fraction
        data_type: double
        description: The mean of the jobs' own idle fractions.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: shortest_run_s
        data_type: double
        description: The shortest run in the bucket. Sort by it to put the buckets in order.

  - name: gpu_util_histogram
    description: One row for each cluster, job status, span size and whole percent of utilisation. It has the sources with readings by the minute.
    data_tests:
      - unique_key:
          name: gpu_util_histogram_has_its_grain
          arguments: {columns: [source, cluster, status, gpus, gpu_util_pct], may_be_null: [cluster, gpus, gpu_util_pct]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: status
        data_type: varchar
        description: How the job ended.
      - name: gpus
        data_type: double
        description: GPUs allocated to the span.
      - name: gpu_util_pct
        data_type: integer
        description: The reading, rounded down. The row for 0 therefore has every reading under 1%.
      - name: gpu_minutes
        data_type: bigint
        description: Readings. Each is one GPU for one minute.
      - name: idle_gpu_minutes
        data_type: bigint
        description: The number of readings that are exactly 0.
