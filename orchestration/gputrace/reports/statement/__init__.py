"""A period's use and cost of one cluster. See docs/billing.md."""
