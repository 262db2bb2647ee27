"""Football's `champion`: a compiled beam search over one turn, guided by an NNUE that is trained by self-play.

`agents.py` has the agents that play by it, and `luck.py` measures luck by its values. Imports run one way: `learners`
uses `search`, and `search` uses `nnue`. Only training needs torch.
"""
