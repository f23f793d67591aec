"""Reading delimited text as publishers write it and as people re-save it."""
