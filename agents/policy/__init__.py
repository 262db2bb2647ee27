"""Policy networks, the agents that play by them, and their export to ONNX."""
