"""Football's scripted agents, which play by hand-written heuristics. Start with `heuristic.py`."""
