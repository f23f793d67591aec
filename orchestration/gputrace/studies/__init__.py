"""Work that starts from the published warehouse."""
