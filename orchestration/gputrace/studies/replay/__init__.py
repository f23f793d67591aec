"""Replays a cluster's jobs under a scheduling policy. docs/replay.md has the rules."""
