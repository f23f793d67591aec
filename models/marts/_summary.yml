models:
  - name: trace_summary
    description: One row for each source and cluster, with the figures that papers compare. Sizes, times and outcomes are of GPU jobs.
    data_tests:
      - unique_key:
          name: trace_summary_has_its_grain
          arguments: {columns: [source, cluster], may_be_null: [cluster]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: first_at
        data_type: timestamp
        description: The first submission or start. NULL for a trace with no dates.
      - name: last_at
        data_type: timestamp
        description: The last submission, start or end.
      - name: first_offset_s
        data_type: double
        description: The first submission or start, in seconds since the trace's zero.
      - name: last_offset_s
        data_type: double
        description: The last submission, start or end, on the same clock.
      - name: jobs
        data_type: bigint
        description: All jobs. NULL where no job log is loaded.
      - name: gpu_jobs
        data_type: bigint
        description: Jobs that were given a GPU or part of one.
      - name: users
        data_type: bigint
        description: Different users. NULL where the trace names none.
      - name: mean_gpus
        data_type: double
        description: The mean size of a GPU job.
      - name: median_gpus
        data_type: double
        description: The median size.
      - name: max_gpus
        data_type: double
        description: The largest size.
      - name: mean_run_s
        data_type: double
        description: The mean run time of a GPU job. It is too low where some are censored.
      - name: median_run_s
        data_type: double
        description: The median run time, allowing for censored jobs (Kaplan-Meier). NULL where more than half outlast the data.
      - name: mean_wait_s
        data_type: double
        description: The mean wait of the GPU jobs that started.
      - name: median_wait_s
        data_type: double
        description: The median wait from submission, allowing for GPU jobs that still wait. NULL where more than half outlast the data.
      - name: censored_gpu_jobs
        data_type: bigint
        description: GPU jobs that the edge of the trace cuts.
      - name: completed_gpu_jobs
        data_type: bigint
        description: GPU jobs that completed.
      - name: cancelled_gpu_jobs
        data_type: bigint
        description: GPU jobs that were cancelled.
      - name: failed_gpu_jobs
        data_type: bigint
        description: GPU jobs that failed, timed out, lost a node or ran out of memory.
      - name: preempted_gpu_jobs
        data_type: bigint
        description: GPU jobs that were preempted and not run again.
      - name: unfinished_gpu_jobs
        data_type: bigint
        description: GPU jobs that had not ended.
      - name: unknown_gpu_jobs
        data_type: bigint
        description: GPU jobs whose outcome the trace does not give.
      - name: gpu_hours
        data_type: double
        description: GPU time that the jobs held.
      - name: covered_hours
        data_type: bigint
        description: Hours that the loaded logs cover.
      - name: held_gpu_hours
        data_type: double
        description: GPU time in the hourly marts. It equals `gpu_hours`, except for Alibaba, whose hours and jobs are published apart.
      - name: capacity_gpus
        data_type: double
        description: The most GPUs that the cluster had, where the trace says.
      - name: is_complete
        data_type: boolean
        description: Whether the whole real trace is loaded. NULL for your own clusters.
      - name: median_run_over_s
        data_type: double
        description: Where the data does not reach the median run time, the time that it is known to exceed.
      - name: median_wait_over_s
        data_type: double
        description: The same for the median wait.
