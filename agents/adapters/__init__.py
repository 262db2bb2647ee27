"""The adapters that need agents or torch: Gymnasium's entry points, and those for Stable-Baselines3."""
