models:
  - name: stg_openb__pod_list
    description: One row for each pod.

  - name: stg_openb__node_list
    description: One row for each line of the node list.
