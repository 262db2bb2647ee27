"""Policy networks, ours and users' own, and the agents that play by such a network or by an ONNX graph."""
