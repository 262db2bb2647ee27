"""The champion's value network, an efficiently updatable neural network (NNUE), as in Stockfish.

Read `feature_set.py` first, then `features.py` and `inference.py`. `equity.py` turns the network's output into an
expected score.
"""
