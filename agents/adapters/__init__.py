"""The adapters that need agents or torch: Gymnasium's entry points, Stable-Baselines3's VecEnv, and ONNX export."""
