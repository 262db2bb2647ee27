"""Football's agents that play by hand-written rules."""
