models:
  - name: alibaba_fig01_job_type_hours
    description: One row for each known job type, over days 109 to 184. The input of the paper's figure 2 (left), as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig01_job_type_hours_has_its_grain
          arguments: {columns: [job_type]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: job_type
        data_type: varchar
        description: The kind of job.
      - name: gpu_hours
        data_type: double
        description: GPU time held by pods that request GPU memory.
      - name: share_pct
        data_type: double
        description: Its share of all rows.

  - name: alibaba_fig02_job_type_priority
    description: One row for each known job type, over days 109 to 184. The input of the paper's figure 2 (right), as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig02_job_type_priority_has_its_grain
          arguments: {columns: [job_type]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: job_type
        data_type: varchar
        description: The kind of job.
      - name: hp_gpu_hours
        data_type: double
        description: GPU time held at high priority.
      - name: lp_gpu_hours
        data_type: double
        description: GPU time held at low priority.

  - name: alibaba_fig03_gpu_models
    description: One row for each GPU family, over every server ever listed. The input of the paper's figure 4 (left), as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig03_gpu_models_has_its_grain
          arguments: {columns: [gpu_family]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: gpu_family
        data_type: varchar
        description: The GPU model, with H20-141GB counted as H20.
      - name: gpus
        data_type: double
        description: GPUs of those servers. Not an inventory at any one time.
      - name: share_pct
        data_type: double
        description: Their share of all rows.

  - name: alibaba_fig04_gpu_model_priority
    description: One row for each of six GPU families on days 109 to 115. The input of the paper's figure 4 (right), as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig04_gpu_model_priority_has_its_grain
          arguments: {columns: [gpu_family]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: gpu_family
        data_type: varchar
        description: The GPU model, with H20-141GB counted as H20.
      - name: hp_pod_rows
        data_type: bigint
        description: High-priority pod rows that request GPUs. Rows, not GPU-hours.
      - name: lp_pod_rows
        data_type: bigint
        description: Low-priority ones.
      - name: hp_pct
        data_type: double
        description: The high-priority share of the two.
      - name: lp_pct
        data_type: double
        description: The low-priority share of the two.

  - name: alibaba_fig05_daily_gpu_hours
    description: One row for each of five GPU models and each day. The input of the paper's figure 6, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig05_daily_gpu_hours_has_its_grain
          arguments: {columns: [gpu_model, day]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: gpu_model
        data_type: varchar
        description: The GPU model, as published.
      - name: day
        data_type: integer
        description: The day of the trace, from 0.
      - name: hp_gpu_hours
        data_type: double
        description: GPU time held at high priority.
      - name: lp_gpu_hours
        data_type: double
        description: GPU time held at low priority.
      - name: gpu_hours
        data_type: double
        description: GPU time held at any priority.

  - name: alibaba_fig06_model_types
    description: One row for each model type within each of four job types and six GPU families on days 109 to 115. The input of the paper's figure 3, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig06_model_types_has_its_grain
          arguments: {columns: [group_kind, group_name, model_type]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: group_kind
        data_type: varchar
        description: Either job_type or gpu_family.
      - name: group_name
        data_type: varchar
        description: The job type or the GPU family.
      - name: model_type
        data_type: varchar
        description: One of genai, rec, cv, embedding and dev.
      - name: gpu_hours
        data_type: double
        description: GPU time held.
      - name: group_gpu_hours
        data_type: double
        description: The group's GPU time with a known model type.
      - name: share_pct
        data_type: double
        description: The first over the second.

  - name: alibaba_fig07_hourly_requests
    description: One row for each hour and job type of ready high-priority pods that are not on standby, on days 109 to 115. The input of the paper's figure 5, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig07_hourly_requests_has_its_grain
          arguments: {columns: [day, hour, job_type]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: day
        data_type: integer
        description: The day of the trace, from 0.
      - name: hour
        data_type: integer
        description: The hour of that day.
      - name: job_type
        data_type: varchar
        description: The kind of job.
      - name: mean_gpu_util_fraction
        data_type: double
        description: The plain mean over pods of utilisation for one GPU, unclipped.
      - name: requested_gpus
        data_type: double
        description: GPUs requested by all pods seen in the hour.
      - name: observed_pod_rows
        data_type: bigint
        description: Pod rows with a reading.

  - name: alibaba_fig08_allocation
    description: One row for each GPU family, over the even hours and hour 23 on days 109 to 115. The input of the paper's figure 9, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig08_allocation_has_its_grain
          arguments: {columns: [gpu_family]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: gpu_family
        data_type: varchar
        description: The GPU model, with H20-141GB counted as H20.
      - name: hp_fraction
        data_type: double
        description: The mean share of a server taken by high-priority pods and unborrowed standby capacity. Servers weigh the same, whatever their size.
      - name: hp_lp_fraction
        data_type: double
        description: The same with low-priority pods. Both can exceed 1.

  - name: alibaba_fig09_fragmentation
    description: One row for each request shape, as a mean over the even hours on days 109 to 115, without 16-GPU servers. The input of the paper's figure 13, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig09_fragmentation_has_its_grain
          arguments: {columns: [request_gpus, request_cpu_cores]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: request_gpus
        data_type: integer
        description: GPUs of the request that is tried.
      - name: request_cpu_cores
        data_type: integer
        description: CPU cores of that request.
      - name: free_gpus
        data_type: double
        description: GPUs not taken by high-priority pods or unborrowed standby capacity.
      - name: fractional_gpus
        data_type: double
        description: Parts of GPUs on servers that could take the request.
      - name: stranded_gpus
        data_type: double
        description: Whole GPUs on servers with the cores but too few GPUs.
      - name: short_of_cpu_gpus
        data_type: double
        description: Free GPUs on servers without the cores, at most one request's for each server.
      - name: fractional_pct
        data_type: double
        description: Fractional over free GPUs.
      - name: stranded_pct
        data_type: double
        description: Stranded over free GPUs.
      - name: short_of_cpu_pct
        data_type: double
        description: GPUs short of cores over free GPUs.

  - name: alibaba_fig10_standby
    description: One row for each hour on days 109 to 115. The input of the paper's figure 16, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig10_standby_has_its_grain
          arguments: {columns: [day, hour]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: day
        data_type: integer
        description: The day of the trace, from 0.
      - name: hour
        data_type: integer
        description: The hour of that day.
      - name: standby_gpu_hours
        data_type: double
        description: GPU time of high-priority pods on standby.
      - name: mean_lp_to_standby_ratio
        data_type: double
        description: The plain mean, over servers with standby time, of low-priority over standby time. The paper caps it at 1.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'

  - name: alibaba_fig11_network_cdf
    description: One row for each mix of jobs and percentile of the traffic of 8-GPU servers on days 109 to 115. The input of the paper's figure 12, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig11_network_cdf_has_its_grain
          arguments: {columns: [job_types, percentile]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: job_types
        data_type: varchar
        description: The job types on the server in that hour, joined by commas.
      - name: percentile
        data_type: integer
        description: From 0 to 100, interpolated, among readings above 0.001 GiB a second.
      - name: received_gibps
        data_type: double
        description: Traffic received at that percentile.
      - name: sent_gibps
        data_type: double
        description: Traffic sent at that percentile.
      - name: server_hours
        data_type: bigint
        description: Server-hours of the mix, with the smaller readings.

  - name: alibaba_fig12_available_slots
    description: One row for each day, GPU family and job size, at hour 10 on days 109 to 115. The input of the paper's figure 14, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig12_available_slots_has_its_grain
          arguments: {columns: [day, gpu_family, job_gpus]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: day
        data_type: integer
        description: The day of the trace, from 0.
      - name: gpu_family
        data_type: varchar
        description: One of H20, XPU-A, L20 and A100, or heterogenous (the publisher's spelling) for the four together.
      - name: job_gpus
        data_type: integer
        description: The job's size, 128 or 256 GPUs with 12 cores each.
      - name: jobs_across_switches
        data_type: bigint
        description: How many such jobs fit if each stays within a cluster.
      - name: jobs_within_a_switch
        data_type: bigint
        description: How many fit if each stays under one access switch.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'

  - name: alibaba_fig13_fractional_gpus
    description: One row, a mean over the even hours on days 109 to 115 for high-priority pods. The input of the paper's figure 10 (left), as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig13_fractional_gpus_has_its_grain
          arguments: {columns: [source]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: pod_fraction
        data_type: double
        description: The share of GPU pods that request less than one GPU.
      - name: requested_gpu_fraction
        data_type: double
        description: Their share of the GPUs requested.

  - name: alibaba_fig14_cpu_gpu_ratio
    description: One row for each job type and ratio, over the even hours on days 109 to 115. The input of the paper's figure 10 (right), as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig14_cpu_gpu_ratio_has_its_grain
          arguments: {columns: [job_type, cpu_cores_per_gpu]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: job_type
        data_type: varchar
        description: The kind of job.
      - name: cpu_cores_per_gpu
        data_type: double
        description: Requested cores over requested GPUs, with the GPUs and the result rounded up.
      - name: pod_rows
        data_type: bigint
        description: Pod rows with that ratio.
      - name: cumulative_fraction
        data_type: double
        description: The share of the group up to and including this row.

  - name: alibaba_fig15_utilisation_cdf
    description: One row for each measure, job type and non-empty bin of ready GPU pods on days 109 to 115. The input of the paper's figure 11, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig15_utilisation_cdf_has_its_grain
          arguments: {columns: [measure, job_type, upper_edge]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: measure
        data_type: varchar
        description: One of cpu_util_fraction, memory_util_fraction, gpu_util_fraction and gpu_memory_gib.
      - name: job_type
        data_type: varchar
        description: The kind of job.
      - name: upper_edge
        data_type: double
        description: The bin's upper edge. The last bin also takes what lies beyond it.
      - name: pod_rows
        data_type: bigint
        description: Pod rows in the bin.
      - name: value_sum
        data_type: double
        description: The sum of their values, unclipped, for a mean.
      - name: cumulative_fraction
        data_type: double
        description: The share of the group up to and including this row.

  - name: alibaba_fig16_run_time_cdf
    description: One row for each job type or model type and non-empty bin of the GPU spans' durations. The input of the paper's figure 7, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig16_run_time_cdf_has_its_grain
          arguments: {columns: [group_kind, group_name, upper_edge_hours]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: group_kind
        data_type: varchar
        description: Either job_type or model_type.
      - name: group_name
        data_type: varchar
        description: The job type or the model type.
      - name: upper_edge_hours
        data_type: double
        description: The bin's upper edge, on a logarithmic scale from 0.001 to 100,000 hours.
      - name: spans
        data_type: bigint
        description: Spans in the bin.
      - name: run_hours_sum
        data_type: double
        description: The sum of their durations, for a mean.
      - name: cumulative_fraction
        data_type: double
        description: The share of the group up to and including this row.

  - name: alibaba_fig17_workload_requests
    description: One row for each workload, at the earliest hour of its largest GPU request on days 109 to 115. The input of the paper's figure 8, as the publisher's script computes it.
    data_tests:
      - unique_key:
          name: alibaba_fig17_workload_requests_has_its_grain
          arguments: {columns: [workload_id]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: workload_id
        data_type: varchar
        description: The workload's hashed id.
      - name: requested_gpus
        data_type: double
        description: GPUs requested by its pods in that hour.
      - name: requested_cpu_cores
        data_type: double
        description: CPU cores requested by those pods.
      - name: is_genai
        data_type: boolean
        description: Whether any of them is marked as generative AI.
