models:
  - name: int_openb__pods
    description: One row for each pod, with its key and status.

  - name: int_openb__jobs
    description: One row for each pod.

  - name: int_openb__spans
    description: One row for each pod that was scheduled.

  - name: int_openb__requests
    description: One row for each pod.

  - name: int_openb__placements
    description: One row for each pod that was scheduled, with no machine.

  - name: int_openb__machines
    description: One row for each node.

  - name: int_openb__coverage
    description: A row where the loaded pod list is not the default one.

  - name: int_openb__figures
    description: One row for each published count.
