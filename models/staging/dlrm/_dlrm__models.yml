models:
  - name: stg_dlrm__disaggregated_dlrm_trace
    description: One row for each instance.
