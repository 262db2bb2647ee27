"""The numbers in the rule of thumb, for both back ends."""

import numpy as np

BONUS = np.array([0, 5, 0, 100, 100], np.float32)  # added to the ranks of midfield 0-2 and defence 0-1
LAST_CARDS = 2  # with so few left in the deck, any shot is taken
