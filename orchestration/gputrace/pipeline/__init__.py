"""A build from end to end, and the Dagster assets that run it."""
