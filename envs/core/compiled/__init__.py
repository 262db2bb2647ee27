"""What both games' compiled engines share: matches as records, the log of events, chance, and `CompiledGame`.

A record is one item of a numpy structured array. A kernel is a compiled function that Python calls.
"""
