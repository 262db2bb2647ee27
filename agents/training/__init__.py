"""Training. `run.py` has the one run loop, `learner.py` says what it needs of a learner, and `ppo/` is one learner."""
