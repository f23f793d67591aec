models:
  - name: int_dlrm__instances
    description: One row for each instance, with its key and status.

  - name: int_dlrm__jobs
    description: One row for each instance.

  - name: int_dlrm__spans
    description: One row for each instance, cut to the window.

  - name: int_dlrm__requests
    description: One row for each instance.

  - name: int_dlrm__placements
    description: One row for each instance, with no machine.

  - name: int_dlrm__figures
    description: One row for each published count.
