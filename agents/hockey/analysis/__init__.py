"""Hockey's part of the analysis tools, and advice for a real table."""
