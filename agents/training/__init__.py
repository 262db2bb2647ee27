"""PPO training through Stable-Baselines3. `run.py` reads from top to bottom."""
