sacct:
  # A spreadsheet that dropped the seconds shows here, and so does a wrong zone at a clock change.
  # A shorter Elapsed is ordinary: the job was suspended.
  - name: elapsed_is_end_less_start
    problem: have an Elapsed that is longer than from Start to End
    expect: column_values_to_be_between
    expression: elapsed_raw - date_diff('second', start_utc, end_utc)
    max_value: 0
    mostly: 0.99
  - name: node_list_has_the_nodes
    problem: list another number of nodes than NNodes says
    expect: column_values_to_be_between
    expression: nnodes - nullif(len(nodes), 0)
    min_value: 0
    max_value: 0

capacity:
  - name: dates_are_not_repeated
    problem: share their date with another row
    expect: column_values_to_be_between
    expression: count(*) over (partition by date)
    max_value: 1

inventory:
  - name: nodes_are_not_repeated
    problem: share their node with another row, and only the last of those counts
    expect: column_values_to_be_between
    expression: count(*) over (partition by node)
    max_value: 1

nvidia_smi:
  - {expect: column_values_to_be_between, column: utilization_gpu, min_value: 0, max_value: 100}

gpu_samples:
  - name: gpus_are_scraped_every_minute
    problem: are of a GPU that is scraped less than once a minute, which leaves some of its minutes unmeasured
    expect: column_values_to_be_between
    column: scrape_period_s
    max_value: 61
    mostly: 0.9

host_map:
  - name: hosts_are_not_repeated
    problem: share their host with another row, and only the last of those counts
    expect: column_values_to_be_between
    expression: count(*) over (partition by host)
    max_value: 1
