"""Hockey for numba: the rules for one match at a time. They must give the same matches as the numpy engine."""
