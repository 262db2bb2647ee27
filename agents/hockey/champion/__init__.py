"""Hockey's planning agents: `solver`, `champion` and the levels, with the champion's value network."""
