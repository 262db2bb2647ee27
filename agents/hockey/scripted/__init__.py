"""Hockey's agents that play by hand-written rules."""
