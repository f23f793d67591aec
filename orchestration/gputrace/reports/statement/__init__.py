"""A month's use and cost of one cluster. See docs/your-site.md."""
