"""One job, for a support ticket. See docs/jobs-and-waste.md."""
