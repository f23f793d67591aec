pods:
  - name: pods_have_a_creation_time
    problem: have no kube_pod_created, so their wait is unknown
    expect: column_values_to_not_be_null
    column: created_at
  - name: pods_have_a_phase
    problem: have no kube_pod_status_phase, so their end and outcome are unknown
    expect: column_values_to_not_be_null
    column: phase

nodes:
  - {expect: column_values_to_be_between, column: gpus, min_value: 0}

gpu_samples:
  - name: gpus_are_scraped_every_minute
    problem: are of a GPU that is scraped less than once a minute, which leaves some of its minutes unmeasured
    expect: column_values_to_be_between
    column: scrape_period_s
    max_value: 61
    mostly: 0.9
