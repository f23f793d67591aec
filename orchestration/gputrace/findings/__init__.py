"""What a finding and its charts are made of. The report and the sources both build on this."""
