"""Hockey's scripted agents, which play by hand-written heuristics."""
