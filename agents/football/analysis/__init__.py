"""Football's part of the analysis tools, and advice for a position."""
