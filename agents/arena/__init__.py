"""Matches and tournaments between agents, and their statistics."""
