alibaba_server_hours:
  - name: servers_with_pods_or_traffic_are_listed
    problem: are of a server that has pods or traffic and is not in the inventory
    expect: column_values_to_be_between
    expression: is_listed::integer
    min_value: 1

alibaba_standby_hours:
  - {expect: column_values_to_be_between, column: harvested_fraction, min_value: 0, max_value: 1.000001, severity: fail}

alibaba_fragmentation:
  - name: the_causes_add_up_to_the_free_gpus
    problem: have causes that do not add up to the free GPUs
    expect: column_values_to_be_between
    expression: abs(free_gpus - usable_gpus - fractional_gpus - stranded_gpus - short_of_cpu_gpus)
    max_value: 0.000001
    severity: fail
