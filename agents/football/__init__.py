"""Football's built-in agents."""
