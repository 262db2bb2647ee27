"""Hockey's built-in agents."""
