"""Stored files: writing them whole, checking them when they are read, and digests of their contents."""
