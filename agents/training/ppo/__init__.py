"""PPO through Stable-Baselines3. `learner.py` joins it to the run loop, and `algorithm.py` is the algorithm itself."""
