"""Football for numba: the rules for one match at a time. They must give the same matches as the numpy engine.

Compiled code of your own can use them: `mask.legal`, `flow.play` and `observation.observe` take one record of
`state.MATCH`, which an assignment between items of arrays copies, and one of `CompiledFootball.setting`.
"""
