name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # As root on Debian, .ci/run installs the browser and the servers that the tests start.
    container:
      image: python:3.11-bookworm
      # --init reaps the processes that the tests kill. The rest lets the Slurm tests make a network namespace.
      options: --init --cap-add NET_ADMIN --cap-add SYS_ADMIN --security-opt apparmor=unconfined
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/run
