"""Football's rules for one match at a time, compiled by numba. They must give the same matches as the numpy engine.

Start with `flow.py`, which plays an action and calls the rest. The rules share these arguments:

- `match` is one record of `state.MATCH`, which a rule changes in place. It is kept as the player to move sees it.
- `pitch` is one record of `pitch.PITCH`. It holds the rule options as well as the board's look-up tables.
- `dice` [K] are the match's scripted rolls, and are usually empty.
- `log` takes the events. It comes from `events.LOG.empty`.

A rule that can end the turn returns the stage that comes next, as listed in `stage.py`.

Compiled code of your own can call `mask.legal`, `flow.play` and `observation.observe`. Its `pitch` is
`CompiledFootball.setting[0]`, and it copies a match by assigning one item of an array of records to another.
"""
