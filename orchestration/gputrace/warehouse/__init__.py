"""Lake to warehouse: plan, run dbt in a draft, audit it, swap it in."""
