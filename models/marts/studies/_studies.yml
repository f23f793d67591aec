# These tables have rows for a source once `gputrace build --studies` has run.
models:
  - name: job_predictions
    description: One row for each predictor and job that held a GPU, with the run time predicted at its submission.
    data_tests:
      - unique_key:
          name: job_predictions_has_its_grain
          arguments: {columns: [job_key, predictor]}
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
      - name: predictor
        data_type: varchar
        description: recent or trees.
      - name: submitted_at
        data_type: timestamp
        description: When the job was submitted.
      - name: submit_offset_s
        data_type: double
        description: The same, in seconds since the trace's zero.
      - name: gpus
        data_type: double
        description: The GPUs that it held.
      - name: run_s
        data_type: double
        description: Its true run time.
      - name: predicted_run_s
        data_type: double
        description: The prediction.
      - name: is_fallback
        data_type: boolean
        description: Whether trees had too little history, so that recent stood in.
      - name: is_covered
        data_type: boolean
        description: Whether the log covers the hour of its submission. Only those jobs are scored.

  - name: prediction_scores
    description: One row for each cluster and predictor, scored over the jobs of its covered hours.
    data_tests:
      - unique_key:
          name: prediction_scores_has_its_grain
          arguments: {columns: [source, cluster, predictor]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: predictor
        data_type: varchar
        description: recent or trees.
      - name: jobs
        data_type: bigint
        description: The jobs scored.
      - name: rank_correlation
        data_type: double
        description: Spearman's correlation of predicted and true run time. NULL where either is constant.
      - name: gpu_time_rank_correlation
        data_type: double
        description: The same for GPUs times run time, which qssf orders by.
      - name: within_2x_fraction
        data_type: double
        description: The share of predictions from half to twice the true run time.
      - name: size_rank_correlation
        data_type: double
        description: How well the GPU count alone ranks GPU time. A useful predictor beats it.
      - name: fallback_jobs
        data_type: bigint
        description: Jobs for which trees had too little history, so that recent stood in.
      - name: covered_hours
        data_type: bigint
        description: The hours that the cluster's log covers. Nothing outside them is scored.

  - name: replay_summary
    description: One row for each cluster and scheduling policy, from a replay of its covered hours. These are not the real waits.
    data_tests:
      - unique_key:
          name: replay_summary_has_its_grain
          arguments: {columns: [source, cluster, policy]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: policy
        data_type: varchar
        description: fifo, sjf, srtf, smallest or qssf.
      - name: jobs
        data_type: bigint
        description: The jobs replayed and scored.
      - name: left_out
        data_type: bigint
        description: Jobs that cannot be replayed, such as those with no queue or too large for their nodes.
      - name: mean_completion_s
        data_type: double
        description: The mean of wait plus run time.
      - name: mean_wait_s
        data_type: double
        description: The mean time for which a job was eligible and did not run.
      - name: queued_jobs
        data_type: bigint
        description: Jobs that waited at all.
      - name: predictor
        data_type: varchar
        description: What the policy predicts with. NULL if it predicts nothing.
      - name: knows_future
        data_type: boolean
        description: Whether the policy is told the true run times, as no real scheduler is.
      - name: gpus
        data_type: bigint
        description: The GPUs of all the queues.
      - name: sized_by
        data_type: varchar
        description: What the queues' sizes were taken from.
      - name: recorded_mean_wait_s
        data_type: double
        description: The mean wait that the log records for the same jobs.
      - name: wait_percentiles_s
        data_type: double[]
        description: The replayed waits at the percentiles 1 to 100.
      - name: median_wait_s
        data_type: double
        description: The median wait.
      - name: p99_wait_s
        data_type: double
        description: The wait that 99% of the jobs do not exceed.
      - name: recorded_p99_wait_s
        data_type: double
        description: The same of the recorded waits.
      - name: wait_rank_correlation
        data_type: double
        description: Spearman's correlation of the replayed and the recorded waits. NULL where either are all equal.
      - name: mean_slowdown
        data_type: double
        description: The mean of wait plus run time over run time. A run counts as at least 10 s, and a slowdown as at least 1.
      - name: p99_slowdown
        data_type: double
        description: The slowdown that 99% of the jobs do not exceed.
      - name: user_fairness
        data_type: double
        description: Jain's index of the users' mean slowdowns. It is 1 if all are equal.
      - name: utilisation_pct
        data_type: double
        description: The share of the GPUs' time that was held, from the first arrival to the last.
      - name: preemptions
        data_type: bigint
        description: How often a job was preempted.
      - name: warm_jobs
        data_type: bigint
        description: Jobs that were already running or waiting when the covered hours began. They are replayed and not scored.
      - name: left_out_gpu_hours
        data_type: double
        description: The GPU time of the jobs that were left out.
      - name: covered_hours
        data_type: bigint
        description: The hours that the cluster's log covers. Nothing outside them is scored.
      - name: uncovered_jobs
        data_type: bigint
        description: Other jobs that are not scored, because the log does not cover the hour of their submission.

  - name: node_forecasts
    description: One row for each cluster, predictor and covered ten-minute step, with the nodes that the sleep policy keeps awake.
    data_tests:
      - unique_key:
          name: node_forecasts_has_its_grain
          arguments: {columns: [source, cluster, predictor, start_offset_s]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: predictor
        data_type: varchar
        description: persistence, seasonal or trees.
      - name: step_start
        data_type: timestamp
        description: The start of the ten minutes. NULL for a trace with a relative clock.
      - name: start_offset_s
        data_type: double
        description: The same, in seconds since the trace's zero.
      - name: busy_nodes
        data_type: integer
        description: As in node_demand. A step that has no row there repeats the one before.
      - name: total_nodes
        data_type: integer
        description: As in node_demand.
      - name: forecast_nodes
        data_type: double
        description: The forecast of this step, made three hours earlier.
      - name: forecast_ahead_nodes
        data_type: double
        description: The forecast made at the end of this step, for three hours later.
      - name: awake_nodes
        data_type: integer
        description: The nodes that are not asleep.
      - name: woken_nodes
        data_type: integer
        description: Those woken in this step.
      - name: is_fallback
        data_type: boolean
        description: Whether trees had too little history in this step, so that persistence stood in.

  - name: sleep_summary
    description: One row for each cluster and predictor, over its covered hours. It assumes perfect packing onto nodes of 8 GPUs.
    data_tests:
      - unique_key:
          name: sleep_summary_has_its_grain
          arguments: {columns: [source, cluster, predictor]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: predictor
        data_type: varchar
        description: persistence, which is sleep with no forecast, seasonal or trees.
      - name: steps
        data_type: bigint
        description: The ten-minute steps.
      - name: smape_pct
        data_type: double
        description: The forecasts' symmetric mean absolute percentage error, from 0 to 200.
      - name: mean_asleep_nodes
        data_type: double
        description: The mean number of nodes asleep.
      - name: wakeups_per_day
        data_type: double
        description: How often nodes had to be woken.
      - name: mean_woken_nodes
        data_type: double
        description: How many were woken each time. NULL if none ever was.
      - name: busy_before_pct
        data_type: double
        description: The mean share of all nodes that is busy.
      - name: busy_after_pct
        data_type: double
        description: The mean share of the awake nodes that is busy.
      - name: buffer_nodes
        data_type: integer
        description: The nodes kept awake beyond the busy ones.
      - name: node_watts
        data_type: double
        description: What a node is taken to save by sleeping.
      - name: saved_kwh
        data_type: double
        description: The energy saved at that wattage in the covered hours. An excerpt overstates it, since the jobs that it lacks look like spare nodes.
      - name: fallback_steps
        data_type: bigint
        description: Steps in which trees had too little history, so that persistence stood in.
      - name: covered_hours
        data_type: bigint
        description: The hours that the cluster's log covers. Nothing outside them is scored.

  - name: int_paper_results
    description: One row for each cluster, study and measure, over the periods that the Helios paper chose.
    config: {schema: intermediate}
    data_tests:
      - unique_key:
          name: int_paper_results_has_its_grain
          arguments: {columns: [source, cluster, study, measure]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: study
        data_type: varchar
        description: A policy, or `sleep`.
      - name: measure
        data_type: varchar
        description: A column of replay_summary or sleep_summary.
      - name: ours
        data_type: double
        description: Its value.
