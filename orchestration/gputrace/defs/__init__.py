"""All of Dagster: assets, checks, jobs, automation and the launcher of the UI."""
