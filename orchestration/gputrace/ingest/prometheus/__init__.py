"""Pulling from a Prometheus server, for every source that does. See docs/prometheus.md."""
