models:
  - name: int_alibaba__fig_pod_sums
    description: One row for each day (each hour on days 109 to 115) and kind of pod row, for seven of the figures.

  - name: int_alibaba__fig_week_pods
    description: One row for each GPU pod row of the four main job types on days 109 to 115. The samples of figures 14 and 15.

  - name: int_alibaba__fig_pod_histograms
    description: One row for each day, measure, job type and bin of those samples.

  - name: int_alibaba__fig03_server_days
    description: One row for each day, server and GPU family, with its last GPU count.

  - name: int_alibaba__fig08_hours
    description: One row for each sampled hour and GPU family.

  - name: int_alibaba__fig09_hours
    description: One row for each sampled hour and request shape.

  - name: int_alibaba__fig11_samples
    description: One row for each hour of an 8-GPU server with a traffic reading and one of six mixes of jobs.

  - name: int_alibaba__fig16_samples
    description: One row for each GPU span under its job type, and one under its model type.

  - name: int_alibaba__fig17_workload_days
    description: One row for each workload and day, at the hour of its largest GPU request.
