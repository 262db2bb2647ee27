"""Hockey's planning agents: `solver`, `champion` and the levels, which are all in `agents.py`.

`champion` values a play by the network in `value.py`, and `solver` by the tables in `attack.py`. Both search the last
cards exactly (`endgame.py`), and turn goals into an expected score by `outlook.py`.
"""
