"""A compiled search over Football's turn, the value network that guides it, and the self-play that trains that network.

`champion`, `staller` and the levels all play by it. Only its training needs torch.
"""
