"""Football: eleven pieces a side on a board of points, and a die's points to spend each turn."""
