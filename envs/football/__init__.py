"""Football's rules, observation, features, words and pictures.

The rules in this folder play a batch of matches with numpy, and `context.py` explains the arguments and shapes that
they share. `compiled/` has the same rules for one match at a time, and is the easier place to read them first. Comments
cite the rulings in docs/football.md by number, such as F11.
"""
