import os
import sys
import time
import warnings

import pytest

from bordsport.agents.arena.workers import workers


@pytest.mark.slow
def test_a_worker_that_grows_is_replaced_without_a_word():
    def grow(number):
        """As when the first network's turn comes and torch is imported. joblib looks at memory once a second."""
        if hasattr(sys, "has_worked"):
            sys.ballast = b"x" * 400_000_000  # joblib allows 300 MB of growth
            time.sleep(1.1)
        sys.has_worked = True
        return number, os.getpid()

    with warnings.catch_warnings(record=True, action="always") as caught, workers(2, ray=False) as spread:
        done = dict(spread(grow, [(number,) for number in range(6)]))
    assert sorted(done) == list(range(6))
    assert len(set(done.values())) > 2
    assert [str(warning.message) for warning in caught] == []
