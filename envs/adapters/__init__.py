"""The games as PettingZoo and Gymnasium environments. Each adapter is written once, for any game."""
