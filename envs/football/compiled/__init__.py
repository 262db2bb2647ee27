"""Football for numba: the rules for one match at a time. They must give the same matches as the numpy engine.

Compiled code of your own can use them: `mask.legal`, `flow.play` and `observation.observe` take one record of
`state.MATCH`, which an assignment between items of arrays copies, and one of `CompiledFootball.setting`.

A rule's `pitch` is that second record, which holds the rule options as well as the board. Its `dice` are the scripted
rolls, if any, and `tell` and `note` write events to its `log`. A rule that can end the turn returns the next `stage`.
"""
