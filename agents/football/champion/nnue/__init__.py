"""The champion's value network, an efficiently updatable neural network (NNUE)."""
