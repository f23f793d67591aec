"""The findings: each is one query, its charts and a sentence computed from its rows."""
