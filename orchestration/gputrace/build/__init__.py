"""Planning a build, loading partitions, and the steps that Dagster runs."""
