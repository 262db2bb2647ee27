"""Opponents, training, and the means to measure both."""

from .arena.match import match
from .arena.tournament import tournament
from .base import Agent
from .loading import load_agent

__all__ = ["Agent", "load_agent", "match", "tournament"]
