"""Opponents, training, and the means to measure both."""

from .arena.match import match
from .base import Agent
from .loading import load_agent

__all__ = ["Agent", "load_agent", "match"]
