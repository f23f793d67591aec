models:
  - name: int_alibaba__later_spans
    description: One row for each line of the summary whose pod an earlier line has.

  - name: int_alibaba__jobs
    description: One row for each pod of the summary, described by its first span.

  - name: int_alibaba__spans
    description: One row for each line of the summary.

  - name: int_alibaba__summary_totals
    description: One row for each job type of the summary.

  - name: int_alibaba__pod_hours
    description: One row for each pod, server and hour in which GPUs were held.

  - name: int_alibaba__pod_totals
    description: One row for each pod, cluster and day, from which results over all days are summed.

  - name: int_alibaba__capacity
    description: One row for each cluster and hour of the inventory.

  - name: int_alibaba__free_capacity
    description: One row for each listed GPU server and hour, with what a high-priority pod could still get.

  - name: int_alibaba__coverage
    description: One row for each hourly table, with the days and hours that are loaded.

  - name: int_alibaba__figures
    description: One row for each published figure of the complete trace.

  - name: int_alibaba__machine_days
    description: One row for each server and day, as it was last listed on that day.

  - name: int_alibaba__machines
    description: One row for each server, as it was last listed.
